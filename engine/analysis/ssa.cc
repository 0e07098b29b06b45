#include "engine/analysis/ssa.h"

#include <algorithm>

#include "engine/analysis/dominators.h"

namespace remir {

bool is_in_ssa(const Function& function) {
  if (const auto stated = function.field("isSSA")) return *stated != "false";
  for (uint32_t index = 0; index < function.register_count(); ++index) {
    const Reg reg = Reg::of_virtual(index);
    const auto writes_part = [&](const Operand& operand) {
      return operand.is_def() && operand.reg == reg && operand.subreg != 0;
    };
    const Instr* def = function.only_def(reg);
    if (def == nullptr ? function.def_count(reg) != 0 : std::ranges::any_of(def->operands, writes_part))
      return false;
  }
  return true;
}

std::vector<bool> find_carried_registers(const Function& function) {
  if (function.register_count() == 0 || is_in_ssa(function)) return {};
  const Dominators dominators(function);
  std::vector<bool> carried(function.register_count());
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (instr->is_debug || instr->is(kPhi)) continue;
      for (const Operand& operand : instr->operands) {
        if (!operand.is_virtual() || operand.has(Operand::kDef | Operand::kUndef)) continue;
        const Instr* def = function.only_def(operand.reg);
        if (def != nullptr && (def == instr || !dominators.dominates(*def, *instr)))
          carried[operand.reg.index()] = true;
      }
    }
  }
  return carried;
}

}  // namespace remir
