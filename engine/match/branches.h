#pragma once

#include <optional>
#include <vector>

#include "engine/match/rewriter.h"

// Where branches lead, and what they skip.
namespace remir {

inline constexpr size_t kMostSkipped = 64;

// Null after the last.
Block* block_after(const Function& function, const Block& block);
// Of its first block operand; null if it has none.
Block* target_of(const Function& function, const Instr& branch);
// Whether it always goes to its target, and does nothing else.
bool is_jump(const Function& function, const Instr& instr);
// Where a block leads that holds nothing but an unconditional branch, or nothing at all; else null.
Block* only_leads_to(const Function& function, const Block& block);
// The index of the value that comes from there, or 0.
size_t phi_input(const Instr& phi, const Block& from);

// What runs if the branch is not taken, until its target is reached. Empty unless that is a straight way down
// the text, of at most kMostSkipped instructions besides debug ones and branches to the next block.
std::optional<std::vector<Instr*>> skipped_by(Rewriter& rewriter, const Instr& branch);

}  // namespace remir
