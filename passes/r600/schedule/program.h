#pragma once

#include "engine/mir/function.h"

namespace remir::r600 {

// Turns one block of machine instructions on physical registers into a control-flow program followed by its
// fetch clauses and its ALU clauses. Throws InputError.
void schedule_program(Function& function);

}  // namespace remir::r600
