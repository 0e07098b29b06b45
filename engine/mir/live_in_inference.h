#pragma once

#include "engine/mir/function.h"

namespace remir {

// Gives each block that lists no live-ins the unreserved physical registers that are read, in it or after
// it, before they are written. Meant for the few lines of a test.
void infer_live_ins(Function& function);

}  // namespace remir
