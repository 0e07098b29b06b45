#include "engine/analysis/effects.h"

#include <algorithm>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

constexpr std::string_view kSavedKey = "calleeSavedRegisters";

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
  const TargetHooks& hooks = subtarget.target->hooks;
  const Table<PhysRegId>& hidden = writes ? info.hidden_defs : info.hidden_uses;
  resources.insert(resources.end(), hidden.begin(), hidden.end());
  std::vector<Reg> defs, uses;
  hooks.hidden_effects(function, instr, defs, uses);
  for (const Reg reg : writes ? defs : uses) resources.push_back(reg.id);
  if (writes || !instr.is(Common::kCopy)) return;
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

bool is_named_in_header(const Function& function, std::string_view path, PhysRegId reg) {
  const Description& description = function.description();
  std::string_view yaml = function.field(path).value_or("");
  for (size_t at = yaml.find('$'); at != std::string_view::npos; at = yaml.find('$')) {
    yaml.remove_prefix(at + 1);
    const auto named = description.find_register(yaml.substr(0, yaml.find_first_of("'\",] \t\r\n")));
    if (named && description.overlap(*named, reg)) return true;
  }
  return false;
}

bool is_scratch(const Function& function, PhysRegId reg) {
  return function.subtarget().target->hooks.is_scratch(function, reg) &&
         !is_named_in_header(function, kSavedKey, reg);
}

bool is_kept_for_caller(const Function& function, const Instr& exit, PhysRegId reg) {
  return function.subtarget().target->hooks.is_kept_for_caller(function, exit, reg) ||
         is_named_in_header(function, kSavedKey, reg);
}

Reg really_written(const Function& function, const Instr& instr, const Operand& result) {
  if (instr.info == nullptr || !result.is_physical() || !is_described(function, result.reg))
    return result.reg;
  if (!result.has(Operand::kImplicit)) return instr.is(Common::kKill) ? Reg{} : result.reg;
  if (instr.is(kCall)) return result.reg;
  const Subtarget& subtarget = function.subtarget();
  for (const PhysRegId own : instr.info->implicit_defs) {
    if (own == result.reg.id) return {subtarget.target->hooks.implied_part(subtarget, own)};
    if (function.description().covers(own, result.reg.id)) return result.reg;
  }
  return {};
}

bool really_writes(const Function& function, const Instr& instr, Reg reg) {
  return std::ranges::any_of(instr.operands, [&](const Operand& result) {
    const Reg written = result.is_def() ? really_written(function, instr, result) : Reg{};
    return written != Reg{} &&
           (written == reg || (is_described(function, written) && is_described(function, reg) &&
                               function.description().overlap(written.id, reg.id)));
  });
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
    if (access == Access::kOverwrite) {
      const Reg written = really_written(function, instr, operand);
      if (written != Reg{}) resources.push_back(written.id);
      continue;
    }
    resources.push_back(instr.info != nullptr || is_described(function, operand.reg) ? operand.reg.id
                                                                                     : kAnyRegister);
  }
  if (access == Access::kOverwrite) return;
  if (instr.info != nullptr) list_implied(function, instr, writes, resources);
  const bool is_unknown = instr.info == nullptr || instr.is(kCall) || instr.is(Common::kInlineAsm);
  if (is_unknown) resources.push_back(kAnyReservedRegister);
  if (is_unknown || touches_memory(instr, writes)) resources.push_back(kMemory);
}

}  // namespace remir
