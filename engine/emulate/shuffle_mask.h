#pragma once

#include <vector>

#include "engine/mir/function.h"

namespace remir {

// For each element of a G_SHUFFLE_VECTOR, which of its two sources' it is, or -1 for `undef`. Empty if the
// operand is no such mask.
std::vector<int> shuffle_mask(const Function& function, const Operand& mask);

}  // namespace remir
