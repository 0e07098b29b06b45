#include "dsl/meaning/grammar.h"

#include <utility>

#include "dsl/syntax/grammar.h"

namespace remir {
namespace {

using namespace syntax;  // NOLINT(google-build-using-namespace)

bool statement(Cursor& at) {
  const auto when = -node(Syntax::kWhen, on_any_line(lit("when")) >> call(expression));
  const auto assigned = lit("=") >> on_any_line(call(expression));
  return run(at, node(Syntax::kBind, lit("let") >> name >> assigned) |
                     node(Syntax::kAssign, call(term) >> assigned >> when) |
                     node(Syntax::kEffect, call(term) >> when));
}

bool meaning(Cursor& at) {
  const auto marks = *(mark(Syntax::kScalar, "scalar") | mark(Syntax::kElementwise, "elementwise") |
                       mark(Syntax::kPiecewise, "piecewise") | mark(Syntax::kOnEntry, "on_entry") |
                       mark(Syntax::kWholeQuad, "whole_quad") | mark(Syntax::kWholeWave, "whole_wave") |
                       mark(Syntax::kEveryLane, "every_lane"));
  const auto opcodes = node(Syntax::kOpcodes, on_any_line(name | string) % lit(","));
  const auto operands = node(Syntax::kOperands, brackets("(", comma_list(name), ")"));
  return run(at, node(Syntax::kMeaning, marks >> lit("meaning") >> opcodes >> -operands >>
                                            *on_any_line(call(family)) >>
                                            on_any_line(node(Syntax::kBody, block(call(statement))))));
}

bool item(Cursor& at) {
  const auto names = brackets("[", comma_list(name), "]");
  return run(at, (call(function) | node(Syntax::kNamed, lit("list") >> name >> lit("=") >> call(term)) |
                  node(Syntax::kSuffixes, lit("suffixes") >> names) |
                  node(Syntax::kIgnored, lit("ignored") >> names) | call(meaning)) >>
                     line_end);
}

}  // namespace

std::vector<Node> parse_meaning_file(const SourceFile& file) {
  std::vector<Diagnostic> errors;
  std::vector<Node> items = parse_items(file, item, errors);
  if (!errors.empty()) throw InputError(std::move(errors));
  return items;
}

}  // namespace remir
