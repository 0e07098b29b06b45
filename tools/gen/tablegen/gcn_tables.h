#pragma once

#include "dsl/target/model.h"

namespace remir {

// Adds what LLVM's own tables for AMD GPUs say beyond MC: which operands share a name, and how opcodes are
// related.
void read_gcn_tables(describe::TargetModel& model);

}  // namespace remir
