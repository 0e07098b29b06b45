#pragma once

#include <memory>

#include "dsl/target/model.h"

namespace remir {

// What LLVM MC knows of a target. One without a triple gets the opcodes that all targets share.
std::unique_ptr<describe::MachineFacts> make_mc_facts();

}  // namespace remir
