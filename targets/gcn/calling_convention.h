#pragma once

#include "engine/mir/function.h"

namespace remir::gcn {

// The hardware starts it, so it has no caller.
bool is_entry(const Function& function);

}  // namespace remir::gcn
