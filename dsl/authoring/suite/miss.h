#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "dsl/ir/program.h"
#include "engine/match/observer.h"

namespace remir {

// The furthest attempt of a rule at an instruction where it did not fire.
struct Miss {
  static constexpr int kInPattern = 0;

  Miss(const Function& function, const Instr& root, const RuleEntry& entry, Stop stop);

  // Orders the misses of one rule, whichever member of its family made them.
  std::pair<int, int> reach() const { return {stage, stop.rank}; }
  bool is_refusal() const { return stop.rank == Stop::kRefusal; }
  // The text of the rule that did not hold, on one line; empty for a refusal.
  std::string clause() const;
  // `mul_to_shift.power_of_two`
  std::string place() const;
  // "stops at mul_to_shift.power_of_two: `is_pow2(k)`: k = 6"
  std::string text() const;

  std::string_view name;
  const Rule* rule;  // null if it is compiled
  Stop stop;
  int stage = kInPattern;  // then one more for each `where` line that was reached; a refusal is highest
  uint64_t line;           // of the root; 0 if it has none
};

// The line in the file that the user wrote; 0 for an instruction that stands for none.
uint64_t line_of(const Function& function, const Instr& instr);

// `text` with each run of blanks and newlines as one space.
std::string on_one_line(std::string_view text);

}  // namespace remir
