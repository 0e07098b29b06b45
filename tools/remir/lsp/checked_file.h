#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dsl/ir/program.h"
#include "engine/base/diagnostic.h"
#include "tools/remir/lsp/positions.h"

namespace remir::lsp {

inline constexpr std::string_view kShippedFolder = "<shipped>/";  // as the loader calls it

// The editor's text, checked as far as its errors allow. Its imports are mapped from the disk, where they may
// change, so none is kept between requests.
struct CheckedFile {
  // Throws InputError if the path is that of a dump.
  CheckedFile(std::string path, std::string text);

  const SourceFile& source() const { return *program->files[0]; }
  std::string_view text() const { return source().text(); }
  // Null if it names no target that exists.
  const Description* description() const {
    return program->target == nullptr ? nullptr : &program->target->description;
  }
  // The user's own hides a shipped one. Null if there is none whose keyword is among `keywords`.
  const NamedItem* find_item(std::string_view name, std::initializer_list<std::string_view> keywords) const;
  // Null if it has not been loaded.
  const SourceFile* find_import(std::string_view name) const;

  std::vector<Diagnostic> errors;
  std::unique_ptr<Program> program;
  Positions positions;
};

// Its first line, without an opening brace at the end.
std::string_view heading_of(const NamedItem& item);
std::string doc_of(const NamedItem& item);

}  // namespace remir::lsp
