#pragma once

#include <utility>

#include "engine/mir/function.h"

// How many registers a function may use and still run as many waves at once as its attributes ask: those of a
// whole work-group, and `amdgpu-waves-per-eu`.
namespace remir::gcn {

inline constexpr unsigned kLargestGroup = 1024;

// The least and the most work-items in one of its groups.
std::pair<unsigned, unsigned> group_sizes(const Function& function);
// On one SIMD; 0 if it sets no limit.
unsigned most_waves_asked(const Function& function);

unsigned vgpr_budget(const Function& function);
unsigned agpr_budget(const Function& function);
// Without those that hold $vcc, $flat_scr and $xnack_mask.
unsigned sgpr_budget(const Function& function);

}  // namespace remir::gcn
