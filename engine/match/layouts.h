#pragma once

#include <optional>
#include <utility>

#include "engine/expr/value.h"
#include "engine/target/description.h"

// What rules make of a description. The engine and the prover share it.
namespace remir {

// A number that is part of the instruction, such as an offset or a flag, and no value that it reads.
inline bool is_field(const OperandInfo& info) {
  return info.kind == OperandKind::kImmediate || info.kind == OperandKind::kFlag ||
         info.kind == OperandKind::kEnum;
}

// Whether `for S in sources` tries it.
inline bool is_source(const OpcodeInfo& opcode, int index) {
  const OperandInfo& info = opcode.operands[index];
  return info.kind == OperandKind::kSource || info.neg.exists() || index == opcode.commutes[1];
}

// The operand that takes the place of `index` when the instruction is commuted.
int commuted_index(const OpcodeInfo& opcode, int index);
// Where an operand goes when an edit changes the opcode; -1 if it has no place.
int carried_index(const OperandInfo* operand, bool is_sole_result, const OpcodeInfo& to);
// The bits of a source's own operand, such as `src0_modifiers`, that are its neg and abs.
int64_t sign_bits(const OpcodeInfo& opcode, int index);

// `f32`, `v2i16`, `lane_mask` or `none`.
// The bits of a float in one element of that kind and width; undefined if there is no such float.
Value float_pattern(const Value& number, ValueType::Kind kind, unsigned width);

Name type_name(ValueType type);
// Null if there is none.
const SubRegInfo* subreg_named(const Description& description, Name name);
// With or without its `$`, as a field of a function's header spells it.
std::optional<PhysRegId> register_named(const Description& description, const Value& name);

// Whether each operand has a place once it is commuted, so that a list of all can be read that way.
inline bool turns_wholly(const OpcodeInfo& opcode) {
  for (int index = 0; std::cmp_less(index, opcode.operands.size()); ++index) {
    if (commuted_index(opcode, index) < 0) return false;
  }
  return true;
}

}  // namespace remir
