#pragma once

#include "dsl/prove/symbolic/prover.h"

namespace remir {

// Lets the engine rewrite the witness by that rule alone, and the emulator run whole waves of both versions.
Confirmation confirm(const Program& program, const Rule& rule, const Witness& witness);

}  // namespace remir
