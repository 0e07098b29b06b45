#pragma once

#include "dsl/syntax/cursor.h"

// The syntax of docs/language.md.
namespace remir::syntax {

// One top-level item. Its kind is its keyword.
bool rules_item(Cursor& at);

// "line": a "label"?, "results"?, then an "instr" or, in an emit, an "operand".
//   "instr"    "flag"s, the opcode ("name", "list", "any" or "computed"), "as"?, "fields"?, "operand"s,
//   "memory"? "fields"   "field"s (a "key" or "name", "optional"?, an "operand") and ".." "operand"
//   "prefix"es, a term or a nested "line", "class"?, "type"?, "many"?, "alias"?
bool pattern_line(Cursor& at);
bool pattern_operand(Cursor& at);
// A "line" or an "operand", without results.
bool pattern_alternative(Cursor& at);
// A "line", "nothing", "binding", "choice" or "loop".
bool emit_line(Cursor& at);
// `[let] NAME = EXPRESSION`.
bool binding(Cursor& at);
bool label(Cursor& at);
// Matches nothing, and only if no word follows that starts another part of a rule.
bool no_keyword(Cursor& at);

}  // namespace remir::syntax
