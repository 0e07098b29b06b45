#pragma once

#include <string>

#include "dsl/rules/rule_builder.h"

// What patterns and emits read alike in an instruction's syntax.
namespace remir {

// Of an kOperand node.
const Node& core_of(const Node& operand);
bool has_prefix(const Node& operand, std::string_view prefix);
// The words of its class or bank and of its type; an undefined constant for one that it lacks.
Expr class_annotation(RuleBuilder& builder, const Node& operand);
Expr type_annotation(const Node& operand);
// The InstrFlags of an kInstr node; -1 for `keep_flags`.
int64_t flags_of(const Node& instr);

// A field's key, as builtins take it, and what the description says of that operand if it is known.
struct Key {
  Expr expr;
  const OperandInfo* info = nullptr;
  bool is_picked = false;
};
// `instr` is the matched instruction that a key such as `${S}_neg` is about.
Key key_of(RuleBuilder& builder, const Node& field, const Opcodes& opcodes, const Expr& instr);
// Throws InputError if the constant is no value of that flag or enum.
void check_value_of(const Place& place, const OperandInfo* info, const Typed& value);
// "vdst, src0, src1".
std::string operand_list(const OpcodeInfo& opcode);

}  // namespace remir
