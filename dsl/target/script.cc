#include "dsl/target/script.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "dsl/target/grammar.h"

namespace remir::describe {

const std::string& head(const Node& term) { return term.is(Syntax::kCall) ? term[0].text : term.text; }

Terms arguments(const Node& term) {
  return term.is(Syntax::kCall) ? Terms(term.children).subspan(1) : Terms();
}

bool is_number(const Node& term) {
  return !term.text.empty() &&
         (term.text[0] == '-' || std::isdigit(static_cast<unsigned char>(term.text[0])) != 0);
}

Terms Statement::part(Syntax kind) const {
  const Node* found = node_->find(kind);
  return found != nullptr ? Terms(found->children) : Terms();
}

std::vector<Statement> Statement::body() const {
  const Terms inner = part(Syntax::kBody);
  return {inner.begin(), inner.end()};
}

Script::Script(std::span<const SourceFile* const> files) : files_(files.begin(), files.end()) {
  const std::vector<std::string_view> keywords = {
      "target",  "triple", "cpu",        "cpus",      "mode",     "reserved", "constant", "bank",
      "subreg",  "lanes",  "alias",      "operand",   "mc_type",  "group",    "format",   "opcodes",
      "feature", "family", "float_mode", "registers", "numbered", "traits",   "names",    "unnamed"};
  for (const SourceFile* file : files) {
    for (Node& node : parse_statements(*file)) {
      const std::string& keyword = Statement(node).keyword();
      if (std::ranges::find(keywords, keyword) == keywords.end()) {
        fail(node[0][0], "unknown statement '" + keyword + "'" + did_you_mean(keyword, keywords));
      }
      if (Statement(node).after_keyword().empty())
        fail(node[0][0], "'" + keyword + "' needs a name after it");
      statements_.push_back(std::move(node));
    }
  }
}

std::vector<Statement> Script::all(std::string_view keyword, std::string_view or_else) const {
  std::vector<Statement> found;
  for (const Node& node : statements_) {
    const std::string& own = Statement(node).keyword();
    if (own == keyword || own == or_else) found.emplace_back(node);
  }
  return found;
}

Diagnostic Script::error(const Node& where, std::string message) const {
  for (const SourceFile* file : files_) {
    if (file->contains(where.source.begin()))
      return {Severity::kError, *file, where.source, std::move(message)};
  }
  return {Severity::kError, std::move(message)};
}

void Script::fail(const Node& where, std::string message) const {
  throw InputError(std::vector{error(where, std::move(message))});
}

Terms Script::exactly(size_t count, Terms terms, const Node& where) const {
  if (terms.size() != count) {
    fail(where, "this takes " + std::to_string(count) + (count == 1 ? " value" : " values") + ", not " +
                    std::to_string(terms.size()));
  }
  return terms;
}

Terms Script::words(size_t count, const Statement& statement) const {
  return exactly(count, statement.after_keyword(), statement.terms()[0]);
}

Terms Script::arguments_of(size_t count, const Node& term) const {
  return exactly(count, arguments(term), term);
}

int64_t Script::number(const Node& term) const {
  std::string_view digits = term.text;
  const bool is_hex = digits.starts_with("0x");
  if (is_hex) digits.remove_prefix(2);
  int64_t value = 0;
  const char* end = digits.end();
  const auto [stop, problem] = std::from_chars(digits.begin(), end, value, is_hex ? 16 : 10);
  if (problem != std::errc() || stop != end) fail(term, "expected a number of at most 63 bits");
  return value;
}

}  // namespace remir::describe
