#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "dsl/prove/smt/solver.h"
#include "dsl/prove/smt/term.h"

namespace remir::prove {

// That wherever `given` holds, some values of `choices` make `agrees` true.
struct Claim {
  Term given = nullptr;
  Term agrees = nullptr;
  std::vector<Term> choices;               // variables that `given` does not mention
  std::vector<Term> hints;                 // terms without choices, whose bits a choice may have to copy
  std::unordered_map<Term, Term> guesses;  // what to try first for a choice
};

// Values of the other variables for which no choice agrees; nothing if the claim holds. Throws Undecided.
std::optional<Assignment> refute(const Claim& claim, TermGraph& graph, Solver& solver, Deadline deadline);

}  // namespace remir::prove
