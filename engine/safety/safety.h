#pragma once

#include "engine/match/match.h"

namespace remir {

// Ends an attempt: puts the placed drafts in the function if they may stand for the matched instructions,
// whatever the rule computes; see docs/safety.md. If not, it refuses.
bool commit(Match& m);

// Parts of that check, each in its own file.
bool results_are_safe(Match& m);
// It chooses Match::site, and checks the moves to there.
bool roots_are_safe(Match& m);

// Makes the rewrite, and takes it back if it leaves a wait or a distance missing that the function had.
bool apply_if_timing_is_kept(Match& m);

}  // namespace remir
