#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "dsl/prove/smt/solver.h"

namespace remir::prove {

// The conjuncts of `condition`, joined where they share a variable that `links`, directly or through others.
// The last conjunct's group comes first.
std::vector<Term> independent_parts(Term condition, const std::function<bool(Term variable)>& links,
                                    TermGraph& graph);

// Solver::satisfy of both. The goal is first tried with only those assumptions that bear on it, since paths
// that differ in the rest then ask the same question.
std::optional<Assignment> satisfy_under(Term given, Term goal, TermGraph& graph, Solver& solver,
                                        Deadline deadline);

}  // namespace remir::prove
