#include "tools/remir/lsp/checked_file.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "dsl/rules/load.h"
#include "dsl/syntax/node.h"
#include "engine/base/text.h"
#include "tools/library/remir.h"

namespace remir::lsp {

CheckedFile::CheckedFile(std::string path, std::string text)
    : program(check_rules(std::make_unique<SourceFile>(std::move(path), std::move(text)),
                          {built_in().targets, built_in().files}, errors)),
      positions(this->text()) {}

const NamedItem* CheckedFile::find_item(std::string_view name,
                                        std::initializer_list<std::string_view> keywords) const {
  const NamedItem* shipped = nullptr;
  for (const NamedItem& item : std::views::reverse(program->items)) {
    if (item.name != name || std::ranges::count(keywords, item.keyword) == 0) continue;
    if (!item.file->path().starts_with(kShippedFolder)) return &item;
    shipped = &item;
  }
  return shipped;
}

const SourceFile* CheckedFile::find_import(std::string_view name) const {
  const std::string beside = (std::filesystem::path(source().path()).parent_path() / name).lexically_normal();
  const std::string_view folder = "passes/";
  const std::string shipped =
      std::string(kShippedFolder).append(name.substr(name.starts_with(folder) ? folder.size() : 0));
  for (const std::string& path : {beside, shipped}) {
    const auto found = std::ranges::find(program->files, path, &SourceFile::path);
    if (found != program->files.end()) return found->get();
  }
  return nullptr;
}

std::string_view heading_of(const NamedItem& item) {
  const std::string_view line = trim(item.file->line_at(item.name.begin()));
  return line.ends_with('{') ? trim(line.substr(0, line.size() - 1)) : line;
}

std::string doc_of(const NamedItem& item) { return doc_comment(item.file->text(), {.source = item.name}); }

}  // namespace remir::lsp
