#pragma once

#include "engine/mir/function.h"

namespace remir::gcn {

bool is_graphics_shader(const Function& function);
// The hardware starts it, so it has no caller.
bool is_entry(const Function& function);
// Of the VGPRs from 40 on, a callee saves every other eight.
inline bool is_callee_saved_vgpr(unsigned number) { return number >= 40 && (number - 40) / 8 % 2 == 0; }

}  // namespace remir::gcn
