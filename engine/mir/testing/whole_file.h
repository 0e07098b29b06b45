#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/mir/module.h"
#include "engine/mir/printer.h"
#include "targets/targets.h"

namespace remir::testing {

// A file called `a.mir` with all its functions read.
struct WholeFile {
  explicit WholeFile(std::string text, TargetOptions options = {all_targets()})
      : file("a.mir", std::move(text)), module(file, std::move(options)) {
    for (size_t i = 0; i < module.function_count(); ++i)
      functions.push_back(module.parse_function(i, warnings));
  }

  std::string print(bool reprint = false) const {
    std::string out(module.prologue());
    for (const auto& function : functions) print_function(*function, reprint, out);
    return out;
  }

  SourceFile file;
  Module module;
  std::vector<Diagnostic> warnings;
  std::vector<std::unique_ptr<Function>> functions;
};

inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
  return text;
}

}  // namespace remir::testing
