#pragma once

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

// Sets `results` and `explicit_count` from the operands' flags.
void count_operands(Instr& instr);
// Whether the explicit operands are those of `opcode`. Implicit ones may be left out.
bool has_layout_of(const Instr& instr, const OpcodeInfo& opcode);

// The warning for one of Function::opaque_instrs, which says why it is opaque. The function has a target.
Diagnostic opaque_warning(const Function& function, const Instr& instr);

}  // namespace remir
