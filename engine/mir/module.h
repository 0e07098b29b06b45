#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

// `--mtriple`, `--mcpu` and `--mattr`, and the targets that they may name.
struct TargetOptions {
  std::span<const Target* const> targets;
  std::string triple;
  std::string cpu;
  std::string features;
  // A CPU that the description lacks counts as none named. Nothing may then be rewritten.
  bool only_searches = false;
};

// A `.mir` file cut into its documents. A function is parsed when it is asked for, on any thread.
class Module {
 public:
  // Throws InputError if the file is not MIR. `file` outlives the module.
  Module(const SourceFile& file, TargetOptions options);
  ~Module();

  const SourceFile& file() const;
  // The text of the IR block; empty if there is none.
  std::string_view ir() const;
  // What holds for a function that names no CPU of its own.
  const Subtarget& subtarget() const;

  size_t function_count() const;
  // The file is `prologue()` followed by each function's source.
  std::string_view prologue() const;
  std::string_view function_source(size_t index) const;
  // The module outlives the function. Throws InputError. Warnings are appended, and the caller drops repeats.
  std::unique_ptr<Function> parse_function(size_t index, std::vector<Diagnostic>& warnings) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace remir
