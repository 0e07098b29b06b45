// Supplies `opens_block` to control_flow.rules.
#include <algorithm>
#include <memory>

#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "engine/mir/target_hooks.h"

namespace remir::gcn {
namespace {

// Whether nothing before the instruction in its block depends on which lanes are active.
class BlockStart final : public ExternAnalysis {
 public:
  explicit BlockStart(const Function& function) : function_(function) {}

  Value call(Match& match, std::span<const Value> arguments) override {
    const Instr* at = match.instr(arguments[0]);
    if (at == nullptr) return {};
    for (at = at->previous; at != nullptr && !at->is(kPhi); at = at->previous) {
      if (at->opcode == "SI_END_CF") break;
      if (!at->is_debug && at->opcode != "IMPLICIT_DEF" && !is_uniform(*at)) return Value::boolean(false);
    }
    return Value::boolean(true);
  }

 private:
  bool is_uniform(const Instr& instr) const {
    const TargetHooks& hooks = function_.subtarget().target->hooks;
    const PhysRegId mask = hooks.lane_mask_register(function_.subtarget()).id;
    return instr.info != nullptr && std::ranges::none_of(instr.operands, [&](const Operand& operand) {
             if (!operand.is_reg()) return false;
             return hooks.is_per_lane(function_, operand.reg) ||
                    overlap(function_.description(), operand.reg, {mask});
           });
  }

  const Function& function_;
};

const ExternRegistration kBlockStart("opens_block",
                                     [](Function& function) -> std::unique_ptr<ExternAnalysis> {
                                       return std::make_unique<BlockStart>(function);
                                     });

}  // namespace
}  // namespace remir::gcn
