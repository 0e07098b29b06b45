#include <algorithm>

#include "dsl/rules/grammar.h"
#include "dsl/syntax/grammar.h"

namespace remir::syntax {
namespace {

size_t hyphenated_length(std::string_view text) {
  size_t length = word_length(text);
  while (length != 0 && text.substr(length).starts_with('-') && word_length(text.substr(length + 1)) != 0) {
    length += 1 + word_length(text.substr(length + 1));
  }
  return length;
}

size_t dotted_length(std::string_view text) {
  size_t length = word_length(text);
  while (length != 0 && enum_word_length(text.substr(length)) != 0)
    length += enum_word_length(text.substr(length));
  return length;
}

// MIR in braces, which may hold braces of its own.
size_t mir_length(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; text.starts_with('{') && at < text.size(); ++at) {
    if (text[at] == '"') at += std::max<size_t>(string_length(text.substr(at)), 1) - 1;
    if (text[at] == ';') at = std::min(text.find('\n', at), text.size() - 1);
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  return 0;
}

constexpr auto kHyphenated = token("name", hyphenated_length, "a name");
constexpr auto kOwnName = token("key", name_length, "a name");
constexpr auto kParameters =
    node("parameters", brackets("(", comma_list((lit("src") >> name) | name | value), ")"));

bool clause(Cursor& at) {
  return run(at, node("clause", -call(label) >> (call(binding) | on_any_line(call(expression)) >>
                                                                     -(lit("is") >> call(pattern_operand)))));
}

// The lines of one part of a rule.
constexpr auto section(std::string_view keyword, Grammar line) {
  return on_any_line(node(keyword, lit(keyword) >> +on_any_line(call(no_keyword) >> call(line) >>
                                                                (line_end | !call(no_keyword)))));
}

bool rule(Cursor& at) {
  const auto header = *on_any_line(call(family) | node("priority", lit("priority") >> call(term)));
  const auto refusal =
      on_any_line(node("refuse", lit("refuse") >> call(expression) % (lit(",") >> on_any_line(!lit("}")))));
  return run(at, node("rule", lit("rule") >> kOwnName >> header >> on_any_line(lit("{")) >>
                                  section("match", pattern_line) >> -section("where", clause) >>
                                  (section("emit", emit_line) | refusal) >> on_any_line(lit("}"))));
}

bool shared_pattern(Cursor& at) {
  const auto conditions = on_any_line(lit("where")) >> on_any_line(call(clause)) % lit(",");
  const auto alternative = on_any_line(node("alternative", call(pattern_alternative) >> -conditions));
  return run(at, node("pattern", lit("pattern") >> kOwnName >> kParameters >> lit("=") >>
                                     -on_any_line(lit("|")) >> alternative % on_any_line(lit("|"))));
}

bool macro(Cursor& at) {
  return run(at, node("macro", lit("macro") >> -(node("results", value % lit(",")) >> lit("=")) >> kOwnName >>
                                   kParameters >> node("body", block(call(emit_line)))));
}

bool pass(Cursor& at) {
  const auto strategy = mark("once") | mark("bottom_up") | mark("fixpoint") | mark("spread");
  const auto options = lit("with") >> (mark("commute") | mark("repair")) % lit(",");
  const auto step = node("step", (strategy >> on_any_line(kHyphenated) % lit(",") >> -options) |
                                     (mark("run") >> kHyphenated) | mark("finish_selection"));
  return run(at, node("pass", lit("pass") >> kHyphenated >> block(step)));
}

bool test(Cursor& at) {
  const auto mir = token("mir", mir_length, "MIR between braces");
  const auto setting = node("setting", kHyphenated >> lit(":") >> kHyphenated);
  const auto option = node("on", lit("on") >> kHyphenated % lit(",")) |
                      node("run", lit("run") >> kHyphenated) |
                      (lit("with") >> (node("mode", lit("mode") >> brackets("{", comma_list(setting), "}")) |
                                       node("features", lit("features") >> string)));
  const auto outcome =
      node("expect", lit("expect") >> mir) | mark("unchanged") |
      node("stops", lit("stops") >> lit("at") >> token("name", dotted_length, "RULE.LABEL")) |
      node("fails", lit("fails") >> lit("with") >> string);
  return run(at,
             node("test", lit("test") >> string >>
                              with_newlines(true, *option >> lit("{") >> node("given", lit("given") >> mir) >>
                                                      outcome >> lit("}"))));
}

bool declaration(Cursor& at) {
  return run(at, node("target", lit("target") >> name) | node("import", lit("import") >> string) |
                     node("group", lit("group") >> kHyphenated) |
                     node("list", lit("list") >> kOwnName >> lit("=") >> on_any_line(call(term))) |
                     node("extern", lit("extern") >> kOwnName >> kParameters >> lit("->") >> name) |
                     node("cells", lit("cells") >> kOwnName >> lit(":") >> name));
}

}  // namespace

bool rules_item(Cursor& at) {
  return rule(at) || test(at) || shared_pattern(at) || function(at) || macro(at) || pass(at) ||
         declaration(at);
}

}  // namespace remir::syntax
