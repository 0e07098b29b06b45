#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/mir/module.h"

namespace remir {

// The functions of a file that `--function` selects. Throws InputError.
class NamedFunctions {
 public:
  NamedFunctions(const std::string& path, const TargetOptions& target);

  const Module& module() const { return module_; }
  const std::string& name(size_t index) const { return names_[index]; }
  // All if `wanted` is empty; a name that the file lacks is an error.
  std::vector<size_t> select(const std::vector<std::string>& wanted) const;
  std::unique_ptr<Function> parse(size_t index) const;

 private:
  std::unique_ptr<SourceFile> file_;
  Module module_;
  std::vector<std::string> names_;
};

}  // namespace remir
