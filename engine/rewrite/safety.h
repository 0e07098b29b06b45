#pragma once

#include "engine/rewrite/match.h"

namespace remir {

// Whether the placed drafts may stand for the matched instructions, whatever the rule computes; see
// docs/safety.md. If not, it refuses. It also gives the drafts their flags and memory operands.
bool is_safe(Match& m);

// The parts of it, each in its own file.
bool moves_are_safe(Match& m);
bool results_are_safe(Match& m);

// Makes the rewrite, and takes it back if it leaves a wait or a distance missing that the function had.
bool apply_if_timing_is_kept(Match& m);

}  // namespace remir
