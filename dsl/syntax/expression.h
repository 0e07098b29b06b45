#pragma once

#include <string_view>

#include "dsl/syntax/cursor.h"

// The syntax that rules, descriptions and meanings share.
namespace remir::syntax {

// Makes one node: a leaf, such as kNumber (12, 0xff, 1.5e3), kSymbol (@a.b), kWord (.mul2), kValue (%x) or
// kRegister ($scc), or one with these children:
//   kCall    name, arguments…          f(a, b)
//   kMember  object, name or call      mode.ieee, mem(i).slice(0, 4)
//   kUnary   operator, operand         - ! ~ and |x|
//   kIndex   object, index             %x[s]
//   kBinary  left, operator, right     from tight to loose: * / %, + -, << >>, &, ^, |, == and `in`, &&, ||
//   kIf      condition, then, else     if a then b else c
//   kLet     name, value, body         let x = a; b
//   kList    items…                    [a, b]
//   kTuple   items…                    (a, b)
bool expression(Cursor& at);
// An expression without a binary operator outside brackets.
bool term(Cursor& at);
// `fn NAME(a, b) = EXPRESSION`: kFn of a name, kParameters and the body.
bool function(Cursor& at);
// `for X in EXPRESSION` or `for (X, Y) in EXPRESSION`: kFor of kVariables and the expression. See family.h.
bool family(Cursor& at);

size_t name_length(std::string_view text);
size_t number_length(std::string_view text);
size_t string_length(std::string_view text);
size_t enum_word_length(std::string_view text);
size_t value_length(std::string_view text);
size_t register_length(std::string_view text);

}  // namespace remir::syntax
