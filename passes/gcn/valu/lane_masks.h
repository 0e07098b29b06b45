#pragma once

#include <cstddef>

#include "engine/mir/function.h"

// The registers and instructions that deal in lane masks.
namespace remir::gcn {

// As wide as the wave.
bool is_exec(const Function& function, Reg reg);
// Any part of it.
bool is_vcc(const Function& function, Reg reg);
// Whether a copy of $scc into this operand gives a mask of all lanes, and not the number 1.
bool is_saved_as_mask(const Function& function, const Operand& result);
// Each bit of its result comes from the same bit of its sources.
bool is_mask_logic(const Instr& instr);
// Whether each active lane takes its own bit of that operand, and nothing else of it counts.
bool reads_own_bit(const Function& function, const Instr& instr, size_t index);

}  // namespace remir::gcn
