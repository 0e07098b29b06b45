#pragma once

#include "engine/mir/function.h"

namespace remir {

// Makes now the check that Function::before_next_change has put off, for an analysis that suspects a fault.
void run_pending_check(const Function& function);

}  // namespace remir
