#include "tools/remir/lsp/definition.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/library/remir.h"

namespace remir::lsp {
namespace {

Origin origin_in(const SourceFile& file, std::string_view name) {
  return {file.path(), file.text(), file.contains(name.begin()) ? name : file.text().substr(0, 0)};
}

std::optional<Origin> origin_of(const NamedItem* item) {
  return item == nullptr ? std::nullopt
                         : std::optional(Origin{item->file->path(), item->file->text(), item->name, item});
}

std::optional<Origin> pass_named(const CheckedFile& file, std::string_view name) {
  if (const NamedItem* own = file.find_item(name, {"pass"})) return origin_of(own);
  const Pass* pass = built_in().find_pass(name);
  if (pass == nullptr || pass->file == nullptr) return std::nullopt;
  const std::string_view text = pass->file->text, keyword = "\npass ";
  const size_t at = text.find(fmt::format("{}{} ", keyword, name));
  return Origin{
      std::string(kShippedFolder).append(pass->file->path), text,
      at == std::string_view::npos ? text.substr(0, 0) : text.substr(at + keyword.size(), name.size())};
}

std::optional<Origin> rule_or_group_named(const CheckedFile& file, std::string_view name) {
  if (const NamedItem* rule = file.find_item(name, {"rule"})) return origin_of(rule);
  const auto member = std::ranges::find(file.program->rules, name, &Rule::group);
  if (member == file.program->rules.end()) return std::nullopt;
  return origin_in(*(*member)->file, (*member)->group);
}

std::optional<Origin> label_named(const CheckedFile& file, std::string_view rule_name,
                                  std::string_view name) {
  const NamedItem* rule = file.find_item(rule_name, {"rule"});
  if (rule == nullptr) return std::nullopt;
  const std::vector<std::string_view> labels = Surroundings(rule->file->text(), rule->name.begin()).labels();
  const auto label = std::ranges::find(labels, name);
  return origin_in(*rule->file, label == labels.end() ? rule->name : *label);
}

// Where it first stands in the item.
std::optional<Origin> local_named(const CheckedFile& file, const Surroundings& around) {
  const std::string_view name = around.focus();
  const std::vector<std::string_view> locals = around.local_names();
  const auto first = std::ranges::find(locals, name);
  if (first == locals.end()) return std::nullopt;
  return origin_in(file.source(), first->begin() < name.begin() ? *first : name);
}

}  // namespace

std::optional<Origin> find_origin(const CheckedFile& file, const Surroundings& around) {
  const std::string_view name = around.focus(), before = around.before();
  if (name.empty() || around.is_in_comment() || file.description() == nullptr) return std::nullopt;
  if (before == "import" && name.size() > 2) {
    const SourceFile* imported = file.find_import(name.substr(1, name.size() - 2));
    return imported == nullptr ? std::nullopt : std::optional(origin_in(*imported, ""));
  }
  if (before == around.keyword() && around.before(2).empty())
    return origin_of(file.find_item(name, {before}));
  if (around.keyword() == "pass" || (around.keyword() == "test" && !around.is_in_mir())) {
    if (before == "run") return pass_named(file, name);
    if (name.starts_with('.')) return label_named(file, around.qualifier(), name.substr(1));
    return rule_or_group_named(file, name);
  }
  if (name.starts_with('%')) return local_named(file, around);
  if (around.is_in_mir() || around.is_key() || file.description()->find_opcode(name) != nullptr)
    return std::nullopt;
  const std::vector<std::string_view> labels = around.labels();
  const bool is_call = around.after() == "(";
  if (!is_call && (around.after() == ":" || std::ranges::count(labels, name) != 0))
    return local_named(file, around);
  if (is_call) return origin_of(file.find_item(name, {"fn", "table", "pattern", "macro", "extern", "cells"}));
  const NamedItem* item = file.find_item(name, {"list", "extern"});
  return item != nullptr ? origin_of(item) : local_named(file, around);
}

}  // namespace remir::lsp
