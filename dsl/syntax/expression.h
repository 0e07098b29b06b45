#pragma once

#include <string_view>

#include "dsl/syntax/cursor.h"

// The syntax that rules, descriptions and meanings share.
namespace remir::syntax {

// Makes one node:
//   leaves   "number" (12, 0xff, 0b1, 1.5e3), "string", "symbol" (@a.b), "word" (.mul2), "name", "value"
//   (%x), "register"
//   ($scc) "call"   name, arguments…          f(a, b) "member" object, name or call      mode.ieee,
//   mem(i).slice(0, 4) "unary"  operator, operand         - ! ~ and |x|
//   "index"  object, index             %x[s] "binary" left, operator, right     from tight
//   to loose: * / %, + -, << >>, &, ^, |, comparisons and `in`, &&, || "if"     condition, then, else     if
//   a then b else c "let"    name, value, body         let x = a; b "list"   items…                    [a, b]
//   "tuple"  items…                    (a, b)
bool expression(Cursor& at);
// An expression without a binary operator outside brackets.
bool term(Cursor& at);
// `fn NAME(a, b) = EXPRESSION`: "fn" of a name, "parameters" and the body.
bool function(Cursor& at);
// `for X in EXPRESSION` or `for (X, Y) in EXPRESSION`: "for" of "variables" and the expression. See family.h.
bool family(Cursor& at);

size_t name_length(std::string_view text);
size_t number_length(std::string_view text);
size_t string_length(std::string_view text);
size_t enum_word_length(std::string_view text);
size_t value_length(std::string_view text);
size_t register_length(std::string_view text);

}  // namespace remir::syntax
