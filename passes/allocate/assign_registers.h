#pragma once

#include "engine/mir/function.h"
#include "passes/allocate/assignment.h"

namespace remir::allocate {

// Leaves SSA and gives every virtual register a physical one that the function need not save. Copies of
// tuples become copies of 32 bits, but for uniform pairs. Throws InputError where that cannot be done.
void assign_registers(Function& function, const Preference& preference = {});

}  // namespace remir::allocate
