#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/match/step.h"
#include "engine/mir/function.h"

namespace remir {

// Where an attempt of a rule ended.
struct Stop {
  static constexpr int kRefusal = 1 << 20;

  int rank = -1;                   // the index of the rule's clause, or kRefusal; higher is further
  std::string label;               // `match`, a `where` label, or a refusal such as `legal.literal`
  std::vector<std::string> notes;  // `k = 6`; `%5 has 2 users, lines 40 and 52`; a refusal's reason
};

// Watches a run of rules. Only interpreted rules give the values of names.
class RewriteObserver {
 public:
  virtual ~RewriteObserver() = default;
  // Whether to try, and report, also the rules that the decision tree rules out by more than the root's
  // opcode.
  virtual bool wants_near_misses() const { return true; }
  // The furthest of the rule's attempts at `root`, none of which fired.
  virtual void stopped(const Function& /*function*/, const Instr& /*root*/, const RuleEntry& /*rule*/,
                       const Stop& /*stop*/) {}
  // The pattern and `where` hold for these instructions, the root first. False ends the rule's attempts
  // there.
  virtual bool matched(const Function& /*function*/, std::span<const Instr* const> /*instrs*/,
                       const RuleEntry& /*rule*/) {
    return true;
  }
  // `root` and the other erased instructions can still be printed.
  virtual void fired(const Function& /*function*/, const Instr& /*root*/, const RuleEntry& /*rule*/,
                     std::span<const Function::Change> /*changes*/) {}
  // A `spread` step took back the last `rewrites` that fired.
  virtual void rolled_back(const Function& /*function*/, size_t /*rewrites*/, std::string_view /*reason*/) {}
};

}  // namespace remir
