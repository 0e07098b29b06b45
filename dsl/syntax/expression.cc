#include "dsl/syntax/expression.h"

#include <array>
#include <cctype>

#include "dsl/syntax/grammar.h"

namespace remir::syntax {
namespace {

struct Operator {
  std::string_view text;
  int strength;
};

// A longer spelling comes before its prefix.
constexpr std::array<Operator, 19> kOperators{{
    {"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 3}, {">=", 3}, {"<<", 7},
    {">>", 7}, {"<", 3},  {">", 3},  {"in", 3}, {"|", 4},  {"^", 5},  {"&", 6},
    {"+", 8},  {"-", 8},  {"*", 9},  {"/", 9},  {"%", 9},
}};

bool is_digit(std::string_view text, size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
}

size_t prefixed_length(std::string_view text, char prefix) {
  const size_t length = text.starts_with(prefix) ? word_length(text.substr(1)) : 0;
  return length == 0 ? 0 : length + 1;
}

const Operator* operator_at(std::string_view text) {
  // These start a value, a name and an arrow.
  if (value_length(text) != 0 || word_length(text) > 2 || text.starts_with("->")) return nullptr;
  for (const Operator& candidate : kOperators) {
    if (text.starts_with(candidate.text)) return &candidate;
  }
  return nullptr;
}

size_t operator_length(std::string_view text) {
  const Operator* found = operator_at(text);
  return found == nullptr ? 0 : found->text.size();
}

size_t symbol_length(std::string_view text) {
  size_t length = prefixed_length(text, '@');
  while (length != 0 && enum_word_length(text.substr(length)) != 0)
    length += enum_word_length(text.substr(length));
  return length;
}

size_t prefix_operator_length(std::string_view text) {
  return text.substr(0, 1).find_first_of("-!~") == 0 ? 1 : 0;
}

bool inner_expression(Cursor& at) {
  at.skip();
  Cursor ahead = at;
  ahead.skips_newlines = true;
  ahead.skip();
  at.at = ahead.at;
  return expression(at);
}

bool name_or_call(Cursor& at) {
  const Cursor start = at;
  if (!at.leaf(Syntax::kName, name_length, "")) return false;
  if (at.rest().starts_with('(') && run(at, brackets("(", comma_list(call(expression)), ")")))
    at.close(Syntax::kCall, start);
  return true;
}

bool parenthesised(Cursor& at) {
  const Cursor start = at;
  if (!run(at, brackets("(", call(expression) % lit(","), ")"))) return false;
  if (at.nodes > start.nodes + 1) at.close(Syntax::kTuple, start);
  return true;
}

bool primary(Cursor& at) {
  const auto inner = call(inner_expression);
  const auto next_line = [](std::string_view keyword) { return with_newlines(true, lit(keyword)); };
  const auto ahead = [&](std::string_view text) {
    return at.rest().starts_with(text) && Cursor(at).literal(text);
  };
  at.skip();
  if (ahead("if"))
    return run(at, node(Syntax::kIf,
                        lit("if") >> inner >> next_line("then") >> inner >> next_line("else") >> inner));
  if (ahead("let"))
    return run(at, node(Syntax::kLet, lit("let") >> name >> lit("=") >> inner >> lit(";") >> inner));
  if (ahead("(")) return parenthesised(at);
  if (ahead("|"))
    return run(at, node(Syntax::kUnary, mark(Syntax::kOperator, "|") >> call(term) >> lit("|")));
  if (ahead("@")) return at.leaf(Syntax::kSymbol, symbol_length, "");
  if (ahead("[")) return run(at, node(Syntax::kList, brackets("[", comma_list(call(expression)), "]")));
  return run(at, token(Syntax::kNumber, number_length, "an expression") |
                     token(Syntax::kString, string_length, "") | token(Syntax::kWord, enum_word_length, "") |
                     token(Syntax::kValue, value_length, "") | call(name_or_call) |
                     token(Syntax::kRegister, register_length, ""));
}

bool operators_above(Cursor& at, int strength) {
  Nesting nesting(at);
  const Cursor start = at;
  if (!term(at)) return false;
  while (true) {
    Cursor next = at;
    next.skips_newlines = true;
    next.skip();
    const Operator* found = operator_at(next.rest());
    const bool is_on_next_line = std::string_view(at.at, next.at).find('\n') != std::string_view::npos;
    if (found == nullptr || found->strength <= strength) return true;
    if (is_on_next_line && !at.skips_newlines && found->strength > 2) return true;
    next.leaf(Syntax::kOperator, operator_length, "");
    next.skip();
    next.skips_newlines = at.skips_newlines;
    if (!operators_above(next, found->strength)) return at = start, false;
    nesting.deepen(next);
    at = next;
    at.close(Syntax::kBinary, start);
  }
}

}  // namespace

size_t name_length(std::string_view text) { return is_digit(text, 0) ? 0 : word_length(text); }
size_t enum_word_length(std::string_view text) { return prefixed_length(text, '.'); }
size_t value_length(std::string_view text) { return prefixed_length(text, '%'); }
size_t register_length(std::string_view text) { return prefixed_length(text, '$'); }

size_t number_length(std::string_view text) {
  if (!is_digit(text, 0)) return 0;
  size_t length = word_length(text);
  if (text.starts_with("0x")) return length;
  if (text.substr(length).starts_with('.') && is_digit(text, length + 1))
    length += enum_word_length(text.substr(length));
  if (text[length - 1] == 'e' && text.substr(length, 1).find_first_of("+-") == 0 &&
      is_digit(text, length + 1)) {
    length += 1 + word_length(text.substr(length + 1));
  }
  return length;
}

size_t string_length(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  for (size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return 0;
}

bool term(Cursor& at) {
  Nesting nesting(at);
  const Cursor start = at;
  if (run(at, node(Syntax::kUnary, token(Syntax::kOperator, prefix_operator_length, "") >> call(term))))
    return true;
  if (!primary(at)) return at = start, false;
  while (at.rest().starts_with('.') && name_length(at.rest().substr(1)) != 0) {
    nesting.deepen(at);
    name_or_call(++at);
    at.close(Syntax::kMember, start);
  }
  if (at.rest().starts_with('[') && run(at, brackets("[", call(expression), "]")))
    at.close(Syntax::kIndex, start);
  return true;
}

bool expression(Cursor& at) { return operators_above(at, 0); }

bool function(Cursor& at) {
  return run(at, node(Syntax::kFn, lit("fn") >> name >> node(Syntax::kParameters,
                                                             brackets("(", comma_list(name | value), ")")) >>
                                       lit("=") >> call(inner_expression)));
}

bool family(Cursor& at) {
  return run(at, node(Syntax::kFor,
                      lit("for") >> node(Syntax::kVariables, name | brackets("(", name % lit(","), ")")) >>
                          lit("in") >> call(term)));
}

}  // namespace remir::syntax
