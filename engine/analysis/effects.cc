#include "engine/analysis/effects.h"

#include <algorithm>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

// The members of a bundle or a scheduled group read before any of them writes.
bool surely_writes(const Function& function, const Instr& instr) {
  if (instr.info == nullptr || instr.in_bundle) return false;
  const TargetHooks& hooks = function.subtarget().target->hooks;
  return !hooks.writes_conditionally(instr) && !hooks.is_pinned(function, instr);
}

void list_implied(const Function& function, const Instr& instr, bool writes,
                  std::vector<Resource>& resources) {
  const OpcodeInfo& info = *instr.info;
  const Subtarget& subtarget = function.subtarget();
  for (const PhysRegId reg : (writes ? info.implicit_defs : info.implicit_uses)[subtarget.mode]) {
    const auto is_it = [&](const Operand& operand) {
      return operand.reg.id == reg && operand.is_def() == writes;
    };
    if (std::ranges::none_of(instr.implicit_operands(), is_it)) resources.push_back(reg);
  }
  const Table<PhysRegId>& hidden = writes ? info.hidden_defs : info.hidden_uses;
  resources.insert(resources.end(), hidden.begin(), hidden.end());
  const TargetHooks& hooks = subtarget.target->hooks;
  std::vector<Reg> defs, uses;
  hooks.hidden_effects(function, instr, defs, uses);
  for (const Reg reg : writes ? defs : uses) resources.push_back(reg.id);
  if (writes || instr.opcode != "COPY") return;
  // A virtual register may be given a per-lane class at any time.
  const Reg result = instr.operands[0].reg, mask = hooks.lane_mask_register(subtarget);
  if (mask.is_physical() && (result.is_virtual() || hooks.is_per_lane(function, result)))
    resources.push_back(mask.id);
}

bool touches_memory(const Instr& instr, bool writes) {
  if (instr.is(kHasSideEffects | (writes ? kMayStore : kMayLoad))) return true;
  // An ordered load may not pass other accesses, any more than a store may.
  const uint8_t flags =
      writes ? MemOperand::kStore | MemOperand::kVolatile | MemOperand::kAtomic : MemOperand::kLoad;
  return std::ranges::any_of(instr.memory,
                             [&](const MemOperand& access) { return (access.flags & flags) != 0; });
}

}  // namespace

bool is_reserved(const Function& function, Reg reg) {
  return !is_described(function, reg) || function.description().registers[reg.id].is_reserved ||
         function.subtarget().target->hooks.is_reserved(function, reg.id);
}

bool may_touch(const Function& function, Resource accessed, Resource asked) {
  if (accessed == kMemory || asked == kMemory) return accessed == asked;
  if (accessed == kAnyRegister || !is_described(function, {asked})) return true;
  if (accessed == kAnyReservedRegister) return is_reserved(function, {asked});
  return function.description().overlap(accessed, asked);
}

void list_effects(const Function& function, const Instr& instr, Access access,
                  std::vector<Resource>& resources) {
  const auto is_physical_def = [](const Operand& operand) {
    return operand.is_def() && operand.is_physical();
  };
  if (instr.is_debug ||
      (access == Access::kOverwrite &&
       (std::ranges::none_of(instr.operands, is_physical_def) || !surely_writes(function, instr))))
    return;
  const bool writes = access != Access::kRead;
  const bool skips_result = writes && instr.info != nullptr && instr.results != 0 &&
                            instr.operands[0].is_physical() &&
                            function.subtarget().target->hooks.discards_result(instr);
  for (const Operand& operand : instr.operands.subspan(skips_result ? 1 : 0)) {
    if (operand.kind == Operand::kRegisterMask && access == Access::kWrite) resources.push_back(kAnyRegister);
    if (!operand.is_physical() || operand.is_def() != writes || (!writes && operand.has(Operand::kUndef)))
      continue;
    resources.push_back(instr.info != nullptr || is_described(function, operand.reg) ? operand.reg.id
                                                                                     : kAnyRegister);
  }
  if (access == Access::kOverwrite) return;
  if (instr.info != nullptr) list_implied(function, instr, writes, resources);
  const bool is_unknown = instr.info == nullptr || instr.is(kCall) || instr.opcode.starts_with("INLINEASM");
  if (is_unknown) resources.push_back(kAnyReservedRegister);
  if (is_unknown || touches_memory(instr, writes)) resources.push_back(kMemory);
}

}  // namespace remir
