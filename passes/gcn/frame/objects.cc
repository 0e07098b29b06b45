#include "passes/gcn/frame/objects.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "engine/base/diagnostic.h"
#include "engine/mir/printer.h"

namespace remir::gcn {
namespace {

// Far beyond the hardware's limit, and small enough for a 24-bit multiply to scale any offset.
constexpr uint64_t kMostFrameBytes = 1 << 21;

}  // namespace

std::vector<FrameUse> frame_uses(const Function& function) {
  std::vector<FrameUse> uses;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->explicit_operands()) {
        if (operand.kind != Operand::kFrameIndex || instr->is_debug) continue;
        if (function.stack_object(operand.value) == nullptr) {
          throw InputError(function.file(), instr->source,
                           fmt::format("{} is no stack object of '{}'", print_operand(function, operand),
                                       function.name()));
        }
        uses.push_back({instr, &operand});
      }
    }
  }
  return uses;
}

bool is_local(const StackObject& object) {
  return object.index >= 0 && object.type != "variable-sized" &&
         (object.stack_id.empty() || object.stack_id == "default");
}

std::vector<StackObject> local_objects(const Function& function) {
  std::vector<StackObject> objects;
  std::ranges::copy_if(function.stack(), std::back_inserter(objects), is_local);
  return objects;
}

uint64_t greatest_alignment(const std::vector<StackObject>& objects) {
  uint64_t alignment = 1;
  for (const StackObject& object : objects) alignment = std::max(alignment, object.alignment);
  return alignment;
}

uint64_t aligned(uint64_t offset, uint64_t alignment) {
  return alignment == 0 ? offset : (offset + alignment - 1) / alignment * alignment;
}

uint64_t pack(const Function& function, std::vector<StackObject>& objects) {
  uint64_t end = 0;
  for (const StackObject& object : objects) {
    const auto start = static_cast<uint64_t>(object.local_offset.value_or(0));
    check_frame_size(function, std::max({start, object.size, object.alignment}));
    if (object.local_offset) end = std::max(end, start + object.size);
  }
  for (StackObject& object : objects) {
    if (object.local_offset) continue;
    end = aligned(end, object.alignment);
    object.local_offset = static_cast<int64_t>(end);
    end += object.size;
  }
  check_frame_size(function, end);
  return end;
}

void check_frame_size(const Function& function, uint64_t bytes) {
  if (bytes <= kMostFrameBytes) return;
  throw InputError(function.file(), function.source(),
                   fmt::format("the stack objects of '{}' do not lie within the limit of {} bytes",
                               function.name(), kMostFrameBytes));
}

}  // namespace remir::gcn
