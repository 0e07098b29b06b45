#pragma once

#include "engine/emulate/machine.h"
#include "targets/r600/meanings/alu_state.h"

namespace remir::r600 {

// Runs the control-flow program of a scheduled function, and the clauses that it names, for one lane.
void run_program(const Function& function, WaveAccess& wave, AluState& alu);

}  // namespace remir::r600
