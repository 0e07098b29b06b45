#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "engine/analysis/effects.h"
#include "engine/match/layouts.h"
#include "engine/match/rewriter.h"

// Questions about operands that patterns, the decision tree and the safety checks share.
namespace remir {

// How many instructions are worth walking before an index is asked.
inline constexpr int kNearby = 72;

// A change to an operand copies the instruction, so changing each of them takes time by the square.
inline constexpr int kMostPhiInputs = 256;
inline bool is_wide_phi(const Instr& instr) {
  return instr.explicit_count > 1 + 2 * kMostPhiInputs && instr.is(kPhi);
}

// The next one in its block that is no debug instruction, or null.
inline const Instr* next_real(const Instr& instr) {
  const Instr* next = instr.next;
  while (next != nullptr && next->is_debug) next = next->next;
  return next;
}

// Null for an operand that the description does not name, such as one of a variable number.
inline const OperandInfo* operand_info(const Instr& instr, size_t index) {
  const OpcodeInfo* info = instr.info;
  return info != nullptr && instr.results == info->results && index < info->operands.size()
             ? &info->operands[index]
             : nullptr;
}

// The same for all that it names.
inline std::span<const OperandInfo> operand_infos(const Instr& instr) {
  if (instr.info == nullptr || instr.results != instr.info->results) return {};
  return {instr.info->operands.begin(), instr.info->operands.size()};
}

inline bool is_neutral(const OperandInfo& info, const Operand& operand) {
  if (!info.has_neutral) return false;
  if (operand.is_reg()) return info.kind == OperandKind::kRegister && operand.reg.id == info.neutral_register;
  if (!operand.is_imm()) return false;
  return info.kind == OperandKind::kFlag ? (operand.value != 0) == (info.neutral != 0)
                                         : operand.value == info.neutral;
}

// A source as one value; see TargetHooks::read_source.
inline Operand read_operand(const Rewriter& rewriter, const Instr& instr, int index) {
  const OperandInfo* info = instr.operands[index].is_physical() ? operand_info(instr, index) : nullptr;
  return info != nullptr && info->kind == OperandKind::kSource ? rewriter.hooks.read_source(instr, index)
                                                               : instr.operands[index];
}

// Whether they are one virtual register, or physical ones that alias.
inline bool overlap(const Description& description, Reg first, Reg second) {
  if (first == second) return first != Reg{};
  return is_described(description, first) && is_described(description, second) && first != Reg{} &&
         description.overlap(first.id, second.id);
}
inline bool writes(const Description& description, const Instr& instr, Reg reg) {
  for (const Operand& operand : instr.operands) {
    if (operand.is_def() && overlap(description, operand.reg, reg)) return true;
  }
  return false;
}
inline bool reads(const Description& description, const Instr& instr, Reg reg) {
  for (const Operand& operand : instr.operands) {
    if (operand.is_use() && overlap(description, operand.reg, reg)) return true;
  }
  return false;
}
// Whether its value is the same wherever it is read: a constant register, or a virtual one with one
// definition that comes before its reads.
inline bool is_stable(const Rewriter& rewriter, Reg reg) {
  if (reg.is_virtual()) return rewriter.function.def_count(reg) <= 1 && !rewriter.is_carried(reg);
  return reg == Reg{} ||
         (is_described(rewriter.description, reg) && rewriter.description.registers[reg.id].is_constant);
}

// An instruction strictly between the two that may write `reg`, or null. `from` precedes `to`.
const Instr* write_between(Rewriter& rewriter, const Instr& from, const Instr& to, Reg reg);

Instr* physical_definition_of(Rewriter& rewriter, const Instr& user, Reg reg);
// The one instruction that writes all that `user` reads in `reg`, in every lane that it reads; or null.
inline Instr* definition_of(Rewriter& rewriter, const Instr& user, Reg reg) {
  if (!reg.is_virtual()) return physical_definition_of(rewriter, user, reg);
  Instr* def = rewriter.function.only_def(reg);
  if (def == nullptr) {
    rewriter.has_looked_far = true;
    return nullptr;
  }
  const bool comes_first =
      (def->block == user.block && def->order < user.order) || user.is(kPhi) ||
      (def->block != user.block && (!rewriter.is_carried(reg) || rewriter.precedes(*def, user)));
  return comes_first ? def : nullptr;
}

inline bool is_literal(const Operand& operand) {
  return operand.is_imm() || operand.kind == Operand::kTypedInteger || operand.kind == Operand::kTypedFloat;
}

// Whether its result may be a constant, or is one if its inputs are.
inline bool passes_constants(const Instr& instr) {
  return instr.is(kMove) ||
         (instr.info != nullptr && instr.is(Common::kRegSequence, Common::kConstant, Common::kFloatConstant));
}

// The index of what a plain move copies, or -1 if `instr` is none.
int move_source(const Instr& instr);

// Where that input of a REG_SEQUENCE goes; null if the description has no such place.
const SubRegInfo* sequence_place(const Description& description, const Instr& sequence, int input);
// The index of the input of a REG_SEQUENCE that holds those bits, with `offset` now within it; or -1.
int sequence_input(const Description& description, const Instr& sequence, unsigned& offset, unsigned bits);

// The lowest `bits` bits, at most 64, of what `user` reads in `operand`, if moves and copies lead to a
// constant. The instructions on the way that define physical registers are added to `passed`.
std::optional<uint64_t> constant_of(Rewriter& rewriter, const Instr& user, const Operand& operand,
                                    unsigned bits, std::vector<Instr*>* passed = nullptr);

// The class of a register operand with its subregister, or the one that its bank and type call for; or
// kNoClass.
ClassId class_of(const Rewriter& rewriter, const Operand& operand);

// How many bits of `operand` an instruction reads, if its description gives the operand this type.
inline unsigned read_width(const Function& function, const Operand& operand, ValueType type) {
  if (type.bits() != 0) return type.bits();
  if (operand.is_reg()) return function.bits(operand);
  return operand.bits != 0 ? operand.bits : 64;
}

}  // namespace remir
