#pragma once

#include "dsl/target/model.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The statements about registers, subregisters, banks and classes.
void describe_registers(const Script& script, TargetModel& model);

}  // namespace remir::describe
