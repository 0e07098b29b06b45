#pragma once

#include <cstdint>
#include <optional>

#include "engine/mir/function.h"

namespace remir::gcn {

// What an S_DELAY_ALU says of the next instruction, and of the one `skip` after that. A dependence is 0 for
// none, 1 to 4 for a vector instruction so far back, 5 to 7 for a transcendental one, and then scalar cycles.
struct Delay {
  int64_t bits() const { return first | skip << 4 | second << 7; }

  int64_t first = 0, skip = 0, second = 0;
};

// Empty for another instruction. MIR has a number, or words such as `.id0_VALU_DEP_1_skip_NEXT_id1_NONE`.
std::optional<Delay> delay_of(const Function& function, const Instr& instr);

}  // namespace remir::gcn
