#pragma once

#include "engine/mir/function.h"

namespace remir::gcn {

// A stage of a graphics pipeline.
bool is_shader(const Function& function);
// The hardware starts it, so it has no caller.
bool is_entry(const Function& function);

}  // namespace remir::gcn
