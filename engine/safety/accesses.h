#pragma once

#include "engine/match/match.h"

namespace remir {

// Gives the drafts their memory operands, and refuses if a volatile or atomic access would not stay whole.
bool accesses_are_kept(Match& m);

}  // namespace remir
