#pragma once

#include "engine/match/match.h"

// What points at a matched instruction follows it to the drafts.
namespace remir {

// The draft that takes the root's line, or null.
Draft* heir_of_root(const Match& m);
// Gives the placed drafts their places in the source, debug locations, symbols and debug numbers.
void hand_over(Match& m);

}  // namespace remir
