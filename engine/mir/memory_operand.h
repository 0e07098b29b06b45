#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/mir/function.h"

namespace remir {

// `text` is what stands inside the brackets, and must outlive the function. Throws InputError.
MemOperand read_memory_operand(Function& function, std::string_view text);

// The access to `bytes` bytes at `offset` within `whole`, with the alignment that is left.
MemOperand slice_memory(Function& function, const MemOperand& whole, uint64_t offset, uint64_t bytes);

// One access to the bytes of all of them; empty if they differ in direction or address space.
std::optional<MemOperand> merge_memory(Function& function, std::span<const MemOperand> accesses);

// The N of a pointer `%stack.N`.
std::optional<int64_t> stack_object_named(Function& function, const MemOperand& access);

}  // namespace remir
