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

constexpr auto kHyphenated = token(Syntax::kName, hyphenated_length, "a name");
constexpr auto kOwnName = token(Syntax::kKey, name_length, "a name");
constexpr auto kParameters =
    node(Syntax::kParameters, brackets("(", comma_list((lit("src") >> name) | name | value), ")"));

bool clause(Cursor& at) {
  return run(
      at, node(Syntax::kClause, -call(label) >> (call(binding) | on_any_line(call(expression)) >>
                                                                     -(lit("is") >> call(pattern_operand)))));
}

// The lines of one part of a rule.
constexpr auto section(Syntax kind, std::string_view keyword, Grammar line) {
  return on_any_line(node(
      kind, lit(keyword) >> +on_any_line(call(no_keyword) >> call(line) >> (line_end | !call(no_keyword)))));
}

bool rule(Cursor& at) {
  const auto header = *on_any_line(call(family) | node(Syntax::kPriority, lit("priority") >> call(term)));
  const auto refusal = on_any_line(
      node(Syntax::kRefuse, lit("refuse") >> call(expression) % (lit(",") >> on_any_line(!lit("}")))));
  return run(at, node(Syntax::kRule, lit("rule") >> kOwnName >> header >> on_any_line(lit("{")) >>
                                         section(Syntax::kMatch, "match", pattern_line) >>
                                         -section(Syntax::kWhere, "where", clause) >>
                                         (section(Syntax::kEmit, "emit", emit_line) | refusal) >>
                                         on_any_line(lit("}"))));
}

bool shared_pattern(Cursor& at) {
  const auto conditions = on_any_line(lit("where")) >> on_any_line(call(clause)) % lit(",");
  const auto alternative = on_any_line(node(Syntax::kAlternative, call(pattern_alternative) >> -conditions));
  return run(at, node(Syntax::kPattern, lit("pattern") >> kOwnName >> kParameters >> lit("=") >>
                                            -on_any_line(lit("|")) >> alternative % on_any_line(lit("|"))));
}

bool macro(Cursor& at) {
  return run(
      at, node(Syntax::kMacro, lit("macro") >> -(node(Syntax::kResults, value % lit(",")) >> lit("=")) >>
                                   kOwnName >> kParameters >> node(Syntax::kBody, block(call(emit_line)))));
}

bool table(Cursor& at) {
  const auto families = *on_any_line(call(family));
  const auto row =
      node(Syntax::kRow, node(Syntax::kTuple, call(term) % lit(",")) >> lit("=>") >> call(term) >> families);
  return run(at, node(Syntax::kTable, lit("table") >> kOwnName >> kParameters >> families >>
                                          on_any_line(node(Syntax::kBody, block(row % lit(";"))))));
}

bool pass(Cursor& at) {
  const auto strategy = mark(Syntax::kOnce, "once") | mark(Syntax::kBottomUp, "bottom_up") |
                        mark(Syntax::kFixpoint, "fixpoint") | mark(Syntax::kSpread, "spread");
  const auto options =
      lit("with") >> (mark(Syntax::kCommute, "commute") | mark(Syntax::kRepair, "repair")) % lit(",");
  const auto stage = lit("if") >> (mark(Syntax::kSsa, "ssa") | mark(Syntax::kAllocated, "allocated"));
  const auto step = node(Syntax::kStep, (strategy >> on_any_line(kHyphenated) % lit(",") >> -options) |
                                            (mark(Syntax::kRun, "run") >> kHyphenated >> -stage) |
                                            mark(Syntax::kFinishSelection, "finish_selection"));
  return run(at, node(Syntax::kPass, lit("pass") >> kHyphenated >> block(step)));
}

bool test(Cursor& at) {
  const auto mir = token(Syntax::kMir, mir_length, "MIR between braces");
  const auto setting = node(Syntax::kSetting, kHyphenated >> lit(":") >> kHyphenated);
  const auto option =
      node(Syntax::kOn, lit("on") >> kHyphenated % lit(",")) | node(Syntax::kRun, lit("run") >> kHyphenated) |
      (lit("with") >> (node(Syntax::kMode, lit("mode") >> brackets("{", comma_list(setting), "}")) |
                       node(Syntax::kFeatures, lit("features") >> string)));
  const auto outcome =
      node(Syntax::kExpect, lit("expect") >> mir) | mark(Syntax::kUnchanged, "unchanged") |
      node(Syntax::kStops, lit("stops") >> lit("at") >> token(Syntax::kName, dotted_length, "RULE.LABEL")) |
      node(Syntax::kFails, lit("fails") >> lit("with") >> string);
  return run(at, node(Syntax::kTest, lit("test") >> string >>
                                         with_newlines(true, *option >> lit("{") >>
                                                                 node(Syntax::kGiven, lit("given") >> mir) >>
                                                                 outcome >> lit("}"))));
}

bool declaration(Cursor& at) {
  return run(at, node(Syntax::kTarget, lit("target") >> name >> -(lit("where") >> call(clause))) |
                     node(Syntax::kImport, lit("import") >> string) |
                     node(Syntax::kGroup, lit("group") >> kHyphenated) |
                     node(Syntax::kList, lit("list") >> kOwnName >> lit("=") >> on_any_line(call(term))) |
                     node(Syntax::kExtern, lit("extern") >> kOwnName >> kParameters >> lit("->") >> name) |
                     node(Syntax::kCells, lit("cells") >> kOwnName >> lit(":") >> name));
}

}  // namespace

bool rules_item(Cursor& at) {
  return rule(at) || test(at) || shared_pattern(at) || function(at) || macro(at) || table(at) || pass(at) ||
         declaration(at);
}

}  // namespace remir::syntax
