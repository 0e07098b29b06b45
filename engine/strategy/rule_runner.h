#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/match/candidates.h"
#include "engine/match/match.h"

namespace remir {

// A `refuse` rule matched.
class RefusedError : public InputError {
  using InputError::InputError;
};

// Tries a step's rules on one instruction, and keeps the books of what fired.
class RuleRunner {
 public:
  RuleRunner(Rewriter& rewriter, std::span<const Step> pass_steps)
      : rewriter(rewriter), pass_steps_(pass_steps), match_(rewriter) {}

  // The rule that fired, or null. Throws RefusedError.
  const RuleEntry* try_rules(Instr& root);
  // Why no rule of the pass rewrites `root`: "RULE stops at LABEL: why"; empty if none comes close.
  std::string why_not(Instr& root);
  bool is_out_of_rewrites() const { return rewriter.run.rewrites_left == 0; }
  // Whose class the last rewrite changed.
  const std::vector<Reg>& reclassed_registers() const { return match_.reclassed_registers; }

  Rewriter& rewriter;

 private:
  bool is_disabled(const RuleEntry& rule) const;

  std::span<const Step> pass_steps_;
  Match match_;
  CandidateFinder finder_{match_.facts};
};

}  // namespace remir
