#pragma once

#include <string>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

// Sets `results` and `explicit_count` from the operands' flags.
void count_operands(Instr& instr);
// Whether the explicit operands are those of `opcode`. Implicit ones may be left out.
bool has_layout_of(const Instr& instr, const OpcodeInfo& opcode);

// For one of Function::opaque_instrs. The function has a target.
std::string why_opaque(const Function& function, const Instr& instr);
Diagnostic opaque_warning(const Function& function, const Instr& instr);

}  // namespace remir
