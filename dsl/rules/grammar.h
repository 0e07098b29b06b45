#pragma once

#include "dsl/syntax/cursor.h"

// The syntax of docs/language.md.
namespace remir::syntax {

// One top-level item. Its kind is its keyword.
bool rules_item(Cursor& at);

// kLine     kLabel?, kResults?, then a kInstr or, in an emit, a kOperand
// kInstr    kFlags, the opcode (kName, kList, kAny or kComputed), kAs?, kFields?, kOperands, kMemory?
// kFields   kFields (a kKey or kName, kOptional?, a kOperand), and kRest
// kOperand  kPrefixes, a term or a nested kLine, kClass?, kType?, kMany?, kAlias?
bool pattern_line(Cursor& at);
bool pattern_operand(Cursor& at);
// A kLine or an kOperand, without results.
bool pattern_alternative(Cursor& at);
// A kLine, kNothing, kBinding, kChoice or kLoop.
bool emit_line(Cursor& at);
// `[let] NAME = EXPRESSION`.
bool binding(Cursor& at);
bool label(Cursor& at);
// Matches nothing, and only if no word follows that starts another part of a rule.
bool no_keyword(Cursor& at);

}  // namespace remir::syntax
