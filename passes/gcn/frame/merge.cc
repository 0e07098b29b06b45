// What gcn-resolve-frame-index needs to know of the whole function.

#include <algorithm>
#include <set>
#include <span>
#include <vector>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "passes/gcn/frame/debug_values.h"
#include "passes/gcn/frame/objects.h"

namespace remir::gcn {
namespace {

// Whether no rule can put a sum in the place of its frame index.
bool keeps_frame_index(const Instr& instr) {
  return instr.info == nullptr || instr.in_bundle || instr.opcode.starts_with("SI_SPILL_") ||
         instr.opcode.starts_with("INLINEASM") || instr.opcode == "LOCAL_ESCAPE" ||
         instr.opcode == "STATEPOINT" || instr.opcode == "STACKMAP";
}

void merge_objects(Function& function, PassRun& /*run*/) {
  const std::vector<FrameUse> uses = frame_uses(function);
  std::set<int64_t> apart;
  for (const FrameUse& use : uses) {
    if (keeps_frame_index(*use.instr)) apart.insert(use.operand->value);
  }
  std::vector<StackObject> objects = local_objects(function);
  // Such an entry of `stack:` has no room for an offset within another object.
  for (const StackObject& object : objects) {
    if (object.holds_debug_variable) apart.insert(object.index);
  }
  // Offsets that are already given may be relied on, from one object to the next.
  if (std::ranges::any_of(objects, [&](const StackObject& object) {
        return object.local_offset && apart.contains(object.index);
      }))
    return;
  std::erase_if(objects, [&](const StackObject& object) {
    return object.type == "spill-slot" || apart.contains(object.index);
  });
  if (uses.empty() || objects.size() < 2) return;
  const uint64_t size = pack(function, objects);
  for (StackObject& object : objects) {
    object.stack_id = kMergedAway;
    function.set_stack_object(object);
  }
  function.set_stack_object({.index = function.stack().back().index + 1,
                             .type = "default",
                             .stack_id = "default",
                             .size = std::max<uint64_t>(size, 1),
                             .alignment = greatest_alignment(objects),
                             .local_offset = 0});
  move_debug_values(function, [&](const StackObject& object) -> std::optional<DebugAddress> {
    if (!is_merged_away(object)) return std::nullopt;
    return DebugAddress{{.kind = Operand::kFrameIndex, .value = function.stack().back().index},
                        plus_offset(object.local_offset.value_or(0))};
  });
}

Value merged_object(Match& match, std::span<const Value> arguments) {
  const Bound* slot = match.bound(arguments[0]);
  if (slot == nullptr || slot->operand.kind != Operand::kFrameIndex) return {};
  const StackObject* object = match.function.stack_object(slot->operand.value);
  if (object == nullptr || !is_merged_away(*object)) return {};
  return match.keep(
      Bound{.operand = {.kind = Operand::kFrameIndex, .value = match.function.stack().back().index}});
}

Value earlier_base(Match& match, std::span<const Value> arguments) {
  // Further off, a new move costs less than a register that is held so long.
  constexpr int kReach = 64;
  const Function& function = match.function;
  const Bound* slot = match.bound(arguments[0]);
  const Instr* mask_write = match.rewriter.physical().last_write_before(
      *match.root, match.rewriter.hooks.lane_mask_register(function.subtarget()));
  const Instr* at = slot == nullptr ? nullptr : match.root->previous;
  for (int passed = 0; at != nullptr && at != mask_write && passed < kReach; at = at->previous) {
    passed += at->is_debug ? 0 : 1;
    if (!at->is(kMove) || at->explicit_count != 2 || !at->operands[1].same_value(slot->operand)) continue;
    const Operand& base = at->operands[0];
    if (base.is_virtual() && base.subreg == 0 && !base.has(Operand::kDead) &&
        function.def_count(base.reg) == 1 && !function.may_be_killed(base.reg) &&
        match.rewriter.hooks.is_per_lane(function, base.reg))
      return match.keep(Bound{.operand = Operand::use(base.reg)});
  }
  return {};
}

}  // namespace

void add_merging(Registry& registry) {
  registry.add({"gcn-merge-stack-objects",
                "A step of gcn-resolve-frame-index: lays out the local objects within a new one.", "gcn",
                merge_objects});
  registry.add_extern("merged_object", plain_extern<merged_object>);
  registry.add_extern("earlier_base", plain_extern<earlier_base>);
}

}  // namespace remir::gcn
