#pragma once

#include <cstdint>
#include <span>

#include "targets/gcn/cost/cost.h"

namespace remir::gcn {

// Of one function's bytes, without an occupancy. Throws InputError if they are no code of that CPU.
Cost cost_of_code(const Subtarget& subtarget, std::span<const uint8_t> code);

}  // namespace remir::gcn
