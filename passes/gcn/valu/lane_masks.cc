#include "passes/gcn/valu/lane_masks.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "engine/match/operands.h"
#include "engine/mir/target_hooks.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

Reg exec_of(const Function& function) {
  return function.subtarget().target->hooks.lane_mask_register(function.subtarget());
}

}  // namespace

bool is_exec(const Function& function, Reg reg) { return reg == exec_of(function); }

bool is_vcc(const Function& function, Reg reg) {
  return !reg.is_virtual() && function.register_name(reg).starts_with("$vcc");
}

bool is_saved_as_mask(const Function& function, const Operand& result) {
  const unsigned bits = function.bits(result);
  return bits == 1 ||
         (bits == function.bits(Operand::use(exec_of(function))) && function.field("legalized") == "false");
}

bool is_mask_logic(const Instr& instr) {
  constexpr std::array<std::string_view, 9> kStems = {"S_AND",  "S_OR",  "S_XOR",  "S_ANDN2", "S_ORN2",
                                                      "S_NAND", "S_NOR", "S_XNOR", "S_NOT"};
  const std::string_view name = instr.opcode;
  return (name.ends_with("_B32") || name.ends_with("_B64")) &&
         std::ranges::count(kStems, name.substr(0, name.rfind('_'))) != 0;
}

bool reads_own_bit(const Function& function, const Instr& instr, size_t index) {
  const Operand& operand = instr.operands[index];
  if (instr.opcode == "SI_IF" || instr.opcode == "SI_IF_BREAK") return index == 1;
  if (instr.is(Common::kCopy, Common::kPhi))
    return instr.operands[0].is_virtual() && function.bits(instr.operands[0]) == 1;
  if (traits_of(instr).unit != Unit::kValu) return false;
  if (index >= instr.explicit_count) return operand.is_reg() && is_vcc(function, operand.reg);
  const OperandInfo* info = operand_info(instr, index);
  return info != nullptr && info->type.kind == ValueType::kLaneMask;
}

}  // namespace remir::gcn
