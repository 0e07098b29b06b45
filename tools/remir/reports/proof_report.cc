#include "tools/remir/reports/proof_report.h"

#include <fmt/core.h>

#include "engine/session/verify.h"

namespace remir {

std::string proof_text(const RuleFamily& family, const FamilyVerdict& result) {
  const Verdict& verdict = result.verdict;
  const ProofOutcome& outcome = kProofOutcomes[verdict.kind];
  std::string text =
      fmt::format("{}: {}", family.first().name, paint(Stream::kResults, outcome.colour, outcome.name));
  if (result.member != nullptr && !result.member->member.empty()) text += " for " + result.member->member;
  switch (verdict.kind) {
    case Verdict::kProved:
      if (family.members.size() > 1)
        text += " for " + count_of(family.members.size() - result.idle_members, "member");
      if (result.idle_members != 0) text += fmt::format("; {} more can never fire", result.idle_members);
      return text + "\n";
    case Verdict::kNeverFires:
      return text + ": nothing satisfies its pattern and its where on a CPU that has what it emits\n";
    case Verdict::kUndecided: return text + ": " + verdict.detail + "\n";
    case Verdict::kRefuted: break;
  }
  return fmt::format("{} by this counterexample\n{}\n{}\n", text, indented(verdict.detail), verdict.test);
}

}  // namespace remir
