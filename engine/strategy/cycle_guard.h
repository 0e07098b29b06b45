#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/match/step.h"
#include "engine/mir/function.h"

namespace remir {

// Ends a step that lets a function grow out of all proportion. A change adds or erases an instruction, or
// sets a register or a key.
class GrowthGuard {
 public:
  // The step may make `most_changes`, if the limit for all passes leaves so many.
  explicit GrowthGuard(const Function& function, size_t most_changes = SIZE_MAX);

  // After each rewrite: the limit that the function has passed, such as "1000000 changes"; empty if none.
  std::string passed_limit();
  // The same, but it throws InputError.
  void check(const RuleEntry& rule, const Instr& root);

 private:
  const Function& function_;
  Function::Checkpoint change_limit_;
  Function::Checkpoint counted_;
  size_t operands_ = 0;
  std::vector<Function::Change> changes_;  // kept for its storage
};

// Ends a step whose rules never come to rest.
class CycleGuard {
 public:
  CycleGuard(const Function& function, const std::vector<Instr*>& instrs);

  // After a rewrite. Throws InputError.
  void count(const RuleEntry& rule, const Instr& root);
  void take_back(size_t rewrites) { count_ -= rewrites; }

 private:
  static constexpr size_t kRemembered = 96;

  std::string lap() const;

  const Function& function_;
  GrowthGuard growth_;
  size_t limit_ = 1000;
  size_t count_ = 0;
  std::array<std::string_view, kRemembered> last_;  // a ring
};

}  // namespace remir
