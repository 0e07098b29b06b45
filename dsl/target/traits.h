#pragma once

#include "dsl/target/model.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The `traits` statements, which make attributes of opcodes the members of a C++ struct.
void describe_traits(const Script& script, TargetModel& model);

}  // namespace remir::describe
