#pragma once

#include "engine/mir/function.h"

namespace remir::gcn {

inline constexpr unsigned kFirstSavedAgpr = 32;

bool is_graphics_shader(const Function& function);
// The hardware starts it, so it has no caller.
bool is_entry(const Function& function);
// Of the VGPRs from 40 on, a callee saves every other eight.
inline bool is_callee_saved_vgpr(unsigned number) { return number >= 40 && (number - 40) / 8 % 2 == 0; }

// Whether scratch instructions reach its stack, and its stack pointer counts the bytes of one lane.
bool uses_flat_scratch(const Subtarget& subtarget);
// The stack pointer counts the bytes of this many lanes.
unsigned stack_scale(const Function& function);

}  // namespace remir::gcn
