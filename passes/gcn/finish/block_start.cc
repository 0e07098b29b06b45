// Supplies `opens_block` to control_flow.rules.
#include <algorithm>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "engine/mir/target_hooks.h"

namespace remir::gcn {
namespace {

bool is_uniform(const Function& function, const Instr& instr) {
  const TargetHooks& hooks = function.subtarget().target->hooks;
  const PhysRegId mask = hooks.lane_mask_register(function.subtarget()).id;
  return instr.info != nullptr && std::ranges::none_of(instr.operands, [&](const Operand& operand) {
           if (!operand.is_reg()) return false;
           return hooks.is_per_lane(function, operand.reg) ||
                  overlap(function.description(), operand.reg, {mask});
         });
}

// Whether nothing before the instruction in its block depends on which lanes are active.
Value opens_block(Match& match, std::span<const Value> arguments) {
  const Instr* at = match.instr(arguments[0]);
  if (at == nullptr) return {};
  for (at = at->previous; at != nullptr && !at->is(kPhi); at = at->previous) {
    if (at->opcode == "SI_END_CF") break;
    if (!at->is_debug && at->opcode != "IMPLICIT_DEF" && !is_uniform(match.function, *at))
      return Value::boolean(false);
  }
  return Value::boolean(true);
}

}  // namespace

void add_block_start(Registry& registry) { registry.add_extern("opens_block", plain_extern<opens_block>); }

}  // namespace remir::gcn
