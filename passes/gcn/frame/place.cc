// The steps of gcn-eliminate-frame-index that are no rules.

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/match/registry.h"
#include "engine/mir/printer.h"
#include "passes/gcn/frame/base.h"
#include "passes/gcn/frame/debug_values.h"
#include "passes/gcn/frame/objects.h"
#include "targets/gcn/calling_convention.h"

namespace remir::gcn {
namespace {

// Of the arguments that the caller has put on the stack.
uint64_t end_of_fixed_objects(const Function& function) {
  int64_t end = 0;
  for (const StackObject& object : function.stack()) {
    if (object.index >= 0) continue;
    const auto offset = static_cast<uint64_t>(object.offset);
    check_frame_size(function, std::max(object.offset < 0 ? -offset : offset, object.size));
    end = std::max(end, object.offset + static_cast<int64_t>(object.size));
  }
  return end;
}

// Whether the offsets that they have are a layout, which other code may already rely on.
bool are_placed(const Function& function, std::vector<StackObject> objects, uint64_t start) {
  std::ranges::sort(objects, {}, &StackObject::offset);
  for (const StackObject& object : objects) {
    const auto offset = static_cast<uint64_t>(object.offset);
    if (object.offset < 0 || offset < start || aligned(offset, object.alignment) != offset) return false;
    check_frame_size(function, std::max({offset, object.size, object.alignment}));
    start = offset + object.size;
  }
  return true;
}

// A register that the header does not name is not reserved.
void state_default(Function& function, std::string_view key, std::string_view reg) {
  if (!stated_register(function, key))
    function.set_field(fmt::format("machineFunctionInfo.{}", key), fmt::format("'{}'", reg));
}

void place(Function& function) {
  std::vector<StackObject> objects = local_objects(function);
  const uint64_t fixed_end = end_of_fixed_objects(function);
  if (objects.empty()) return;
  if (!are_placed(function, objects, fixed_end)) {
    std::vector<StackObject> packed = objects;
    pack(function, packed);
    const uint64_t start = aligned(fixed_end, greatest_alignment(objects));
    for (size_t index = 0; index < objects.size(); ++index) {
      objects[index].offset = static_cast<int64_t>(start) + packed[index].local_offset.value_or(0);
      function.set_stack_object(objects[index]);
    }
  }
  const std::vector<StackObject> all(function.stack().begin(), function.stack().end());
  for (StackObject part : all) {
    if (!is_merged_away(part)) continue;
    part.offset = all.back().offset + part.local_offset.value_or(0);
    function.set_stack_object(part);
  }
  uint64_t end = 0;
  for (const StackObject& object : objects) end = std::max(end, object.offset + object.size);
  check_frame_size(function, end);
  if (function.field("frameInfo.stackSize").value_or("0") == "0")
    function.set_field("frameInfo.stackSize", std::to_string(aligned(end + realignment(function), 4)));
}

// SGPRs that found no lanes of a VGPR go to memory: a dword for them, and one for the VGPR that takes them
// there.
void give_memory(Function& function, StackObject object) {
  constexpr uint64_t kBytes = 8;
  if (object.stack_id != "sgpr-spill") return;
  object.stack_id = "default";
  object.size = std::max(object.size, kBytes);
  function.set_stack_object(object);
}

void place_objects(Function& function, PassRun& /*run*/) {
  const std::vector<FrameUse> uses = frame_uses(function);
  if (uses.empty()) return;
  for (const auto& [instr, operand] : uses) {
    if (operand->value >= 0) give_memory(function, *function.stack_object(operand->value));
    if (operand->value < 0 || is_local(*function.stack_object(operand->value))) continue;
    throw InputError(
        function.file(), instr->source,
        fmt::format("{} has no place in the frame: its size is not fixed, or its stack-id is not default",
                    print_operand(function, *operand)));
  }
  place(function);
  if (!is_entry(function) || makes_calls(function)) state_default(function, "stackPtrOffsetReg", "$sgpr32");
  if (is_entry(function) || uses_flat_scratch(function.subtarget())) return;
  if (std::ranges::any_of(uses,
                          [](const FrameUse& use) { return use.instr->opcode.starts_with("SI_SPILL_"); }))
    state_default(function, "scratchRSrcReg", "$sgpr0_sgpr1_sgpr2_sgpr3");
}

void place_debug_values(Function& function, PassRun& /*run*/) {
  std::optional<Base> base;
  const uint64_t rounding = realignment(function);
  move_debug_values(function, [&](const StackObject& object) -> std::optional<DebugAddress> {
    if (!base) base = find_base(function);
    const bool is_placed =
        object.index < 0 || ((is_local(object) || is_merged_away(object)) && rounding == 0);
    const unsigned scale = stack_scale(function);
    const std::string share =
        scale == 1 ? "" : fmt::format("DW_OP_constu, {}, DW_OP_shr", std::countr_zero(scale));
    const std::string offset = plus_offset(base->bias + object.offset);
    return DebugAddress{Operand::use(is_placed ? base->reg : Reg{}),
                        fmt::format("{}{}{}", share, share.empty() || offset.empty() ? "" : ", ", offset)};
  });
}

// Rules never see an opaque instruction.
void require_no_frame_index(Function& function, PassRun& /*run*/) {
  const std::vector<FrameUse> uses = frame_uses(function);
  if (uses.empty()) return;
  throw InputError(function.file(), uses[0].instr->source,
                   fmt::format("no rule eliminates {} from {}", print_operand(function, *uses[0].operand),
                               uses[0].instr->opcode));
}

}  // namespace

void add_placing(Registry& registry) {
  registry.add({"gcn-place-stack-objects",
                "A step of gcn-eliminate-frame-index: gives each stack object its offset.", "gcn",
                place_objects});
  registry.add(
      {"gcn-place-debug-values",
       "A step of gcn-eliminate-frame-index: gives debug values the addresses of their stack objects.", "gcn",
       place_debug_values});
  registry.add({"gcn-require-no-frame-index",
                "A step of gcn-eliminate-frame-index: fails if a frame index is left.", "gcn",
                require_no_frame_index});
}

}  // namespace remir::gcn
