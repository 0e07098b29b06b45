#pragma once

#include <functional>

#include "engine/match/rewriter.h"

// Which accesses to memory may pass each other.
namespace remir {

bool is_invariant_load(const Instr& instr);

// Whether two accesses of one block may touch the same byte in a lane.
bool may_alias(Rewriter& rewriter, const Instr& first, const Instr& second);

// What `access`, which is `first` or `second`, may not pass between the two: an access that may alias it, or
// whatever orders memory. Loads count only if `minds_loads`. Null if there is none but those that
// `is_exempt`.
const Instr* memory_obstacle(Rewriter& rewriter, const Instr& access, const Instr& first, const Instr& second,
                             bool minds_loads, const std::function<bool(const Instr&)>& is_exempt);

}  // namespace remir
