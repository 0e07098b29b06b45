#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dsl/prove/smt/refinement.h"
#include "dsl/prove/symbolic/memory.h"
#include "dsl/prove/symbolic/scene.h"

namespace remir::prove {

// Something that the rest of the function can see.
struct Observation {
  std::string what;  // empty for a result
  Datum* datum = nullptr;
  Term before = nullptr;
  Term after = nullptr;
};

// What must hold for the rewrite on one path to be right.
struct Obligation {
  Claim claim;
  std::vector<Observation> observations;
  std::vector<std::pair<Term, std::string>> gaps;   // where no meaning has an answer
  std::vector<std::pair<Term, std::string>> risks;  // where it is not enough that one lane sees the same
  std::vector<std::pair<Datum*, Term>> computed;    // the results of the matched instructions
};

// After run_rule. Throws PathEnds and Undecided.
Obligation obligation_of(Scene& scene, const Oracle& oracle);

}  // namespace remir::prove
