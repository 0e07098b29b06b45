#pragma once

#include <vector>

#include "engine/match/rewriter.h"

namespace remir {

// The first of the instructions that a branch skips which would make a difference at its target if they all
// ran with no lane active; or null.
const Instr* acts_without_lanes(Rewriter& rewriter, const Instr& branch, const std::vector<Instr*>& skipped);

}  // namespace remir
