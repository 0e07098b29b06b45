#pragma once

#include "dsl/target/model.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The `float_mode` statements.
void describe_mode_fields(const Script& script, TargetModel& model);

}  // namespace remir::describe
