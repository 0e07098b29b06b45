#pragma once

#include <cstdint>

#include "engine/mir/function.h"

namespace remir {

// The access to `bytes` bytes at `offset` within `whole`, with the alignment that is left.
MemOperand slice_memory(Function& function, const MemOperand& whole, uint64_t offset, uint64_t bytes);

}  // namespace remir
