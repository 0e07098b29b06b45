#pragma once

#include "engine/match/match.h"

namespace remir {

// Whether the drafts may end the root's block as they would. If so, Match has the edges that change.
bool plan_control_flow(Match& m);
// Makes the successors, their probabilities and their PHIs follow. An edge is only lost, or passes by an
// empty block, so what the analyses know of paths stays true.
void change_edges(Match& m, Block& from);

}  // namespace remir
