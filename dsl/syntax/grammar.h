#pragma once

// X3 1.81 uses these traits in its operators without including them.
#include <boost/spirit/home/x3/support/traits/tuple_traits.hpp>

// The parts of X3 in use: its main header takes three times as long to compile.
#include <boost/spirit/home/x3/core/parser.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <string_view>

#include "dsl/syntax/cursor.h"
#include "dsl/syntax/expression.h"

// The X3 parsers that remir's grammars are made of. They build Nodes in place of X3 attributes:
//
//   bool pair(Cursor& at) { return run(at, node("pair", name >> lit(":") >> call(expression))); }
//
// A newline ends a line, except inside `brackets` and before what `on_any_line` takes.
namespace remir::syntax {

template <class Step>
struct StepParser : boost::spirit::x3::parser<StepParser<Step>> {
  using attribute_type = boost::spirit::x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit StepParser(Step step) : step(step) {}

  template <class Context, class RuleContext, class Attribute>
  bool parse(Cursor& first, const Cursor& /*last*/, const Context& /*context*/, RuleContext& /*rule_context*/,
             Attribute& /*attribute*/) const {
    return step(first);
  }

  Step step;
};

template <class Parser>
bool run(Cursor& at, const Parser& parser) {
  const boost::spirit::x3::unused_type unused;
  return parser.parse(at, Cursor{.at = at.state->end}, unused, unused, unused);
}

// Another rule, which may be recursive or in another file.
constexpr auto call(Grammar grammar) { return StepParser(grammar); }

// Punctuation or a keyword. It makes no node.
constexpr auto lit(std::string_view text) {
  return StepParser([text](Cursor& at) { return at.literal(text); });
}

// A leaf that `length` measures; a syntax error calls it `what`.
constexpr auto token(Syntax kind, size_t (*length)(std::string_view), std::string_view what) {
  return StepParser([=](Cursor& at) { return at.leaf(kind, length, what); });
}

template <class Parser>
constexpr auto node(Syntax kind, Parser parser) {
  return StepParser([=](Cursor& at) {
    const Cursor start = at;
    if (!run(at, parser)) return at = start, false;
    at.close(kind, start);
    return true;
  });
}

// A keyword that leaves a leaf.
constexpr auto mark(Syntax kind, std::string_view keyword) { return node(kind, lit(keyword)); }

template <class Parser>
constexpr auto with_newlines(bool skipped, Parser parser) {
  return StepParser([=](Cursor& at) {
    Cursor inner = at;
    inner.skips_newlines = skipped;
    if (!run(inner, parser)) return false;
    inner.skips_newlines = at.skips_newlines;
    at = inner;
    return true;
  });
}

template <class Parser>
constexpr auto brackets(std::string_view open, Parser parser, std::string_view close) {
  return lit(open) >> with_newlines(true, parser >> lit(close));
}

template <class Parser>
constexpr auto on_any_line(Parser parser) {
  return with_newlines(
      true, StepParser([](Cursor& at) { return at.skip(), true; }) >> with_newlines(false, parser));
}

// The next thing is a newline, a `}` or the end of the file.
inline constexpr auto line_end = StepParser([](Cursor& at) { return at.line_end(); });

// `{`, one `line` on each line, `}`.
template <class Parser>
constexpr auto block(Parser line) {
  return lit("{") >> *on_any_line(line >> line_end) >> on_any_line(lit("}"));
}

// None or more, between commas; the last may have one too.
template <class Parser>
constexpr auto comma_list(Parser parser) {
  return -(parser % lit(",") >> -lit(","));
}

inline constexpr auto name = token(Syntax::kName, name_length, "a name");
inline constexpr auto number = token(Syntax::kNumber, number_length, "a number");
inline constexpr auto string = token(Syntax::kString, string_length, "a quoted string");
inline constexpr auto word = token(Syntax::kWord, enum_word_length, "a word such as .mul2");
inline constexpr auto value = token(Syntax::kValue, value_length, "a value such as %x");
inline constexpr auto physical = token(Syntax::kRegister, register_length, "a register such as $scc");

}  // namespace remir::syntax
