#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "engine/rewrite/rewriter.h"

// Questions about operands that patterns, the decision tree and the safety checks share.
namespace remir {

// How many instructions are worth walking before an index is asked.
inline constexpr int kNearby = 72;

// A change to an operand copies the instruction, so changing each of them takes time by the square.
inline constexpr int kMostPhiInputs = 256;
inline bool is_wide_phi(const Instr& instr) {
  return instr.explicit_count > 1 + 2 * kMostPhiInputs && instr.is(kPhi);
}

// Null for an operand that the description does not name, such as one of a variable number.
inline const OperandInfo* operand_info(const Instr& instr, size_t index) {
  const OpcodeInfo* info = instr.info;
  return info != nullptr && instr.results == info->results && index < info->operands.size()
             ? &info->operands[index]
             : nullptr;
}

// OpcodeInfo::operand_index, remembered. `name` lasts as long as the program.
int find_operand(const OpcodeInfo& opcode, std::string_view name);

bool is_neutral(const OperandInfo& info, const Operand& operand);

// The operand that takes the place of `index` when the instruction is commuted.
int commuted_index(const OpcodeInfo& opcode, int index);

// A source as one value; see TargetHooks::read_source.
Operand read_operand(const Rewriter& rewriter, const Instr& instr, int index);

// Whether they are one virtual register, or physical ones that alias.
bool overlap(const Description& description, Reg first, Reg second);
bool writes(const Description& description, const Instr& instr, Reg reg);
bool reads(const Description& description, const Instr& instr, Reg reg);
// Whether its value is the same wherever it is read: a constant register, or a virtual one with one
// definition.
bool is_stable(const Rewriter& rewriter, Reg reg);

// An instruction strictly between the two that may write `reg`, or null. `from` precedes `to`.
const Instr* write_between(Rewriter& rewriter, const Instr& from, const Instr& to, Reg reg);

// The one instruction that writes all that `user` reads in `reg`, in every lane that it reads; or null.
Instr* definition_of(Rewriter& rewriter, const Instr& user, Reg reg);

// Whether its result may be a constant, or is one if its inputs are.
inline bool passes_constants(const Instr& instr) {
  return instr.is(kMove) || (instr.is(kVariadic) && instr.opcode == "REG_SEQUENCE") ||
         (instr.is(kGeneric) && instr.opcode.ends_with("CONSTANT"));
}

// The index of what a plain move copies, or -1 if `instr` is none.
int move_source(const Instr& instr);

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
unsigned read_width(const Function& function, const Operand& operand, ValueType type);

}  // namespace remir
