#pragma once

#include <optional>

#include "engine/emulate/machine.h"

namespace remir::gcn {

// Image and matrix instructions have no meanings. This gives an intrinsic and the opcodes that stand for it
// one form, by their names, so that a selection can be compared with its input.
std::optional<Operation> find_operation(const Function& function, const Instr& instr);

}  // namespace remir::gcn
