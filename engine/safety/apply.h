#pragma once

#include "engine/match/match.h"

namespace remir {

// Puts the placed drafts, which have passed their checks, in the function, and keeps `killed` and `dead`
// flags, debug users and producers true.
void apply_rewrite(Match& m);

// Whether the users of this COPY's result can read its source in its place.
bool may_elide(Rewriter& rewriter, const Instr& copy);

}  // namespace remir
