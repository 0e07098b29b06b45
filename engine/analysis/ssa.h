#pragma once

#include <vector>

#include "engine/mir/function.h"

namespace remir {

// As `isSSA` says. Without that key, as llc decides: whether each virtual register has one whole definition.
bool is_in_ssa(const Function& function);

// By virtual register, whether it has one definition and is also read before that, so that a loop carries its
// value round. Empty if none is, as in SSA.
std::vector<bool> find_carried_registers(const Function& function);

}  // namespace remir
