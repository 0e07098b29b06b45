#pragma once

#include "dsl/target/model.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The `opcodes` statements, with the formats that they name.
void describe_opcodes(const Script& script, MachineFacts& facts, TargetModel& model);

}  // namespace remir::describe
