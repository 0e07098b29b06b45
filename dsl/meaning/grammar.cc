#include "dsl/meaning/grammar.h"

#include <utility>

#include "dsl/syntax/grammar.h"

namespace remir {
namespace {

using namespace syntax;  // NOLINT(google-build-using-namespace)

bool statement(Cursor& at) {
  const auto when = -node("when", on_any_line(lit("when")) >> call(expression));
  const auto assigned = lit("=") >> on_any_line(call(expression));
  return run(at, node("bind", lit("let") >> name >> assigned) |
                     node("assign", call(term) >> assigned >> when) | node("effect", call(term) >> when));
}

bool meaning(Cursor& at) {
  const auto marks = *(mark("scalar") | mark("elementwise") | mark("piecewise") | mark("on_entry") |
                       mark("whole_quad") | mark("whole_wave") | mark("every_lane"));
  const auto opcodes = node("opcodes", on_any_line(name | string) % lit(","));
  const auto operands = node("operands", brackets("(", comma_list(name), ")"));
  return run(at,
             node("meaning", marks >> lit("meaning") >> opcodes >> -operands >> *on_any_line(call(family)) >>
                                 on_any_line(node("body", block(call(statement))))));
}

bool item(Cursor& at) {
  const auto names = brackets("[", comma_list(name), "]");
  return run(at, (call(function) | node("named", lit("list") >> name >> lit("=") >> call(term)) |
                  node("suffixes", lit("suffixes") >> names) | node("ignored", lit("ignored") >> names) |
                  call(meaning)) >>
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
