#pragma once

#include "engine/mir/function.h"

// How many registers a function may use and still run as many waves at once as its attributes ask: those of a
// whole work-group, and `amdgpu-waves-per-eu`.
namespace remir::gcn {

unsigned vgpr_budget(const Function& function);
unsigned agpr_budget(const Function& function);
// Without those that hold $vcc, $flat_scr and $xnack_mask.
unsigned sgpr_budget(const Function& function);

}  // namespace remir::gcn
