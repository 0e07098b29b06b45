#pragma once

#include <array>
#include <string>

#include "tools/remir/io/console.h"
#include "tools/remir/prove/family_proofs.h"

namespace remir {

inline constexpr uint64_t kSecondsToProve = 20;  // a member of a family, by default

struct ProofOutcome {
  std::string_view name;
  Colour colour;
  Exit exit;
};

// By Verdict::Kind.
inline constexpr std::array<ProofOutcome, 4> kProofOutcomes{{
    {"proved", Colour::kGreen, Exit::kDone},
    {"never fires", Colour::kRed, Exit::kCheckFailed},
    {"undecided", Colour::kYellow, Exit::kUndecided},
    {"refuted", Colour::kRed, Exit::kCheckFailed},
}};

// A line with the rule's name and the verdict, then any counterexample.
std::string proof_text(const RuleFamily& family, const FamilyVerdict& result);

}  // namespace remir
