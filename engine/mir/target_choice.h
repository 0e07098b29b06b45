#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/module.h"

namespace remir {

// Decides what a file's functions are compiled for. Each of triple, CPU and mode comes from the first that
// names it of: the function's attributes, the options, the IR block, the first RUN line.
class TargetChoice {
 public:
  // Throws InputError if the options name a CPU or a feature that LLVM does not know.
  TargetChoice(TargetOptions options, std::string_view ir_triple, std::string_view text);
  TargetChoice(const TargetChoice&) = delete;

  const Subtarget& of_file() const { return of_file_; }
  // The function's name and attributes have been read; its subtarget has not been set.
  Subtarget of_function(Function& function, std::vector<Diagnostic>& warnings) const;

 private:
  void check_options() const;
  // The CPU that a triple names, perhaps as a target id; empty if it names none.
  std::string_view cpu_in(std::string_view triple) const;
  const Target* find_target(std::string_view triple, std::string_view cpu) const;

  TargetOptions options_;
  std::string triple_, features_;
  Subtarget of_file_;
};

}  // namespace remir
