#pragma once

#include <span>
#include <unordered_map>

#include "dsl/prove/smt/term.h"

namespace remir::prove {

// Where two terms are built alike, but perhaps for commuted operands, pairs each of `choices` with the one of
// `others` that stands in its place.
void guess_choices(Term term, std::span<const Term> choices, Term model, std::span<const Term> others,
                   std::unordered_map<Term, Term>& guesses);

}  // namespace remir::prove
