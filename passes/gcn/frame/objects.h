#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir::gcn {

// What every caller leaves the stack pointer aligned to, in bytes of one lane.
inline constexpr uint64_t kStackAlignment = 16;

// The `stack-id` of a part of the last object. LLVM gives it no room, and memory operands can still name it.
inline constexpr std::string_view kMergedAway = "noalloc";
inline bool is_merged_away(const StackObject& object) {
  return object.stack_id == kMergedAway && object.local_offset;
}

struct FrameUse {
  const Instr* instr;
  const Operand* operand;
};

// Every frame index outside debug instructions, from the top. Throws InputError if one has no object.
std::vector<FrameUse> frame_uses(const Function& function);

// Whether it takes a known room in the function's own frame.
bool is_local(const StackObject& object);
std::vector<StackObject> local_objects(const Function& function);
uint64_t greatest_alignment(const std::vector<StackObject>& objects);
uint64_t aligned(uint64_t offset, uint64_t alignment);

// Gives each a `local_offset`, in order and with its alignment, after those that have one. Returns their
// end. Throws InputError if no GPU has so much room.
uint64_t pack(const Function& function, std::vector<StackObject>& objects);
void check_frame_size(const Function& function, uint64_t bytes);

}  // namespace remir::gcn
