#pragma once

#include <compare>
#include <memory>
#include <string>
#include <vector>

#include "engine/mir/module.h"

namespace remir::reduce {

// From worst to best.
enum class Soundness : uint8_t { kUnreadable, kMalformed, kWellFormed, kLegal };

// Each step makes it smaller, so a reduction ends.
struct Size {
  size_t functions = 0, blocks = 0;
  size_t computations = 0;  // the instructions that are no inputs
  size_t instructions = 0, bytes = 0;

  auto operator<=>(const Size&) const = default;
  // "1 function, 2 blocks, 9 instructions, 700 bytes".
  std::string text() const;
};

// A MIR file with all its functions read.
struct Dump {
  // Throws InputError if it is not MIR.
  Dump(std::unique_ptr<SourceFile> source, const TargetOptions& target);

  std::string_view text() const { return file->text(); }

  std::unique_ptr<SourceFile> file;
  TargetOptions target;
  Module module;
  std::vector<std::unique_ptr<Function>> functions;  // null for one that cannot be read
  Size size;
  Soundness soundness = Soundness::kLegal;  // of the worst function
  std::vector<Diagnostic> faults;           // of the first that is unreadable or malformed
};

// Whether it only gives a virtual register a value from outside, or none.
bool is_input(const Instr& instr);

}  // namespace remir::reduce
