#pragma once

#include <functional>
#include <vector>

#include "passes/allocate/liveness.h"

namespace remir::allocate {

// The register that a target would like an operand to have, or 0.
using Preference = std::function<PhysRegId(const Instr& instr, size_t operand)>;

// A physical register for each virtual one, by its index; 0 for one that is never live. Throws InputError if
// there are too few.
std::vector<PhysRegId> choose_registers(const Function& function, const Lanes& lanes,
                                        const Liveness& liveness, const Preference& preference);

}  // namespace remir::allocate
