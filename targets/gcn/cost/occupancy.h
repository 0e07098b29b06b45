#pragma once

#include <cstdint>

#include "targets/gcn/cost/cost.h"

namespace remir::gcn {

// What limits a kernel's waves beside its registers.
struct Launch {
  int64_t smallest_group = 1, largest_group = 1;
  int64_t lds_bytes = 0;
  int64_t most_waves = 0;  // that it asks for; 0 for no limit
};

// The most waves that one SIMD can hold at once.
int64_t occupancy_of(const Subtarget& subtarget, const Cost& registers, const Launch& launch);

}  // namespace remir::gcn
