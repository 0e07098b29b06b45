#pragma once

#include "engine/match/rewriter.h"

namespace remir {

// Where control goes on from `block` when `branch` has led there, if the bits that are known at the branch
// decide that, and the block computes nothing that is needed there. Else null.
Block* decided_exit(Rewriter& rewriter, const Instr& branch, const Block& block);

}  // namespace remir
