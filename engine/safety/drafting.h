#pragma once

#include "engine/match/match.h"

// The life of a Draft. Whatever cannot be done refuses the rewrite.
namespace remir {

// With neutral operands, the others unfilled, and the opcode's implicit ones.
void start_draft(Draft& draft, const OpcodeInfo& opcode);
// As a copy of a matched instruction, carried over by operand name if `opcode` is another.
void start_edit(Match& m, Draft& draft, size_t matched, const OpcodeInfo& opcode);
void fill(Match& m, Draft& draft, int index, const Bound& value);
// Fills what is left, and applies the modifiers.
void finish_draft(Match& m, Draft& draft);

// A new virtual register, or in an allocated function a free physical one.
Reg fresh_register(Match& m, const RegisterKind& kind);
// Such a draft is left out.
bool is_copy_to_itself(const Match& m, const Draft& draft);
// A finished COPY, or a move if `from` is no register or it is too late for one; null if the target has none.
Draft* draft_move(Match& m, const Bound& to, const Bound& from);

}  // namespace remir
