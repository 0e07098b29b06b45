#pragma once

#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/module.h"

namespace remir {

// Decides what a file's functions are compiled for. Each of triple, CPU and mode comes from the first that
// names it of: the function's attributes, the options, the IR block, the first RUN line.
class TargetChoice {
 public:
  TargetChoice(TargetOptions options, std::string_view ir_triple, std::string_view text);
  TargetChoice(const TargetChoice&) = delete;

  const Subtarget& of_file() const { return of_file_; }
  // The function's name and attributes have been read; its subtarget has not been set.
  Subtarget of_function(Function& function, std::vector<Diagnostic>& warnings) const;

 private:
  const Target* find_target(std::string_view triple, std::string_view cpu) const;

  TargetOptions options_;
  Subtarget of_file_;
};

}  // namespace remir
