#pragma once

#include "engine/mir/function.h"

namespace remir::allocate {

// Turns PHIs, REG_SEQUENCE and its kin into copies, and gives tied operands one register.
void leave_ssa(Function& function);

// `to = COPY from`, or `to = IMPLICIT_DEF` if `from` is `undef`, in no block. Messages place it at `origin`.
Instr& make_copy(Function& function, const Instr& origin, Operand to, Operand from);

}  // namespace remir::allocate
