#include "dsl/target/grammar.h"

#include <cctype>
#include <string_view>
#include <utility>

#include "dsl/syntax/grammar.h"

namespace remir::describe {
namespace {

using syntax::brackets;
using syntax::call;
using syntax::comma_list;
using syntax::Cursor;
using syntax::lit;
using syntax::node;
using syntax::on_any_line;

// A name, a number, a `$register` or a pattern.
size_t atom_length(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with('[') || rest.starts_with("${")) {
      const size_t close = rest.find(rest[0] == '[' ? ']' : '}');
      if (close == std::string_view::npos) break;
      length += close + 1;
    } else if (std::isalnum(static_cast<unsigned char>(rest[0])) != 0 ||
               std::string_view("_*?$-.").find(rest[0]) != std::string_view::npos) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

constexpr auto atom = syntax::token(Syntax::kAtom, atom_length, "a name");
constexpr auto next_line = on_any_line(syntax::StepParser([](Cursor& /*at*/) { return true; }));

constexpr auto term_of(auto argument) {
  return node(Syntax::kCall, atom >> brackets("(", comma_list(argument), ")")) | atom;
}

bool inner_term(Cursor& at) { return run(at, term_of(atom)); }

bool terms(Cursor& at) { return run(at, +(term_of(call(inner_term)) >> -(lit(",") >> next_line))); }

bool clause(Cursor& at) {
  return run(at, node(Syntax::kWords, call(terms)) >> -(node(Syntax::kProperties, lit(":") >> call(terms)) |
                                                        node(Syntax::kValue, lit("=") >> -call(terms))));
}

bool statement(Cursor& at) {
  constexpr auto inner = node(Syntax::kStatement, call(clause)) >> (lit(";") | syntax::line_end);
  constexpr auto body = node(Syntax::kBody, lit("{") >> *on_any_line(inner) >> on_any_line(lit("}")));
  return run(at, node(Syntax::kStatement, call(clause) >> -body) % lit(";"));
}

}  // namespace

std::vector<Node> parse_statements(const SourceFile& file) {
  std::vector<Diagnostic> errors;
  std::vector<Node> statements = syntax::parse_items(file, statement, errors);
  if (!errors.empty()) throw InputError(std::move(errors));
  return statements;
}

}  // namespace remir::describe
