#pragma once

#include <string>
#include <vector>

#include "engine/emulate/machine.h"
#include "engine/emulate/meaning.h"

namespace remir {

// Those of the target's Machine, read when first asked for. Throws Undecided if it has none, and
// InputError for a syntax error. A meaning is checked when it is compiled.
const Meanings& meanings_of(const Target& target);
const Meanings& meanings_of(const Function& function);

// For a target's test: compiles the meaning of every opcode that has one, on every CPU, and gives the faults.
std::vector<std::string> check_meanings(const Target& target);

}  // namespace remir
