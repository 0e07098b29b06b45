#pragma once

#include <string_view>

#include "engine/mir/function.h"

namespace remir::gcn {

// Whether it is in the scalar file, or will be, as a lane mask is.
bool is_scalar(const Function& function, Reg reg);
// The class that LLVM gives `bits` bits in the bank `sgpr`, `vgpr` or `agpr`; kNoClass if there is none.
ClassId class_in_bank(std::string_view bank, unsigned bits);

// Whether it is sure to start at an even vector register.
bool is_even(const Function& function, const Operand& operand);

}  // namespace remir::gcn
