#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "engine/emulate/equivalence.h"
#include "engine/match/pass.h"
#include "engine/mir/module.h"
#include "tools/remir/cli/command.h"

namespace remir {

struct Verification {
  Exit exit = Exit::kDone;  // or kCheckFailed, or kUndecided
  std::string cause;        // why it is undecided: short, and alike for alike causes
  std::string detail;       // lines that give the difference, and the rule at fault
  std::string rule;
  uint64_t inputs = 0;
  uint64_t changed_instructions = 0;    // erased ones too
  uint64_t unreached_instructions = 0;  // those of them that no input reached
};

// check_equivalence with the target's own meanings. A target that has none is undecided.
Equivalence compare_functions(const Function& source, const Function& rewritten,
                              const EquivalenceOptions& options = {});

// Compares `after` with the module's function as it was read. On a difference it calls `run_passes` on fresh
// copies, with fewer and fewer rewrites allowed, to find the first one that makes it. Thread-safe.
Verification verify_rewrite(const Module& module, size_t function_index, const Function& after,
                            const std::function<void(Function&, PassRun&)>& run_passes);

// `text` with two spaces before each line.
std::string indented(std::string_view text);

}  // namespace remir
