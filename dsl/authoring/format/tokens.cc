#include "dsl/authoring/format/tokens.h"

#include <algorithm>

#include "dsl/syntax/cursor.h"
#include "engine/base/text.h"

namespace remir::format {
namespace {

size_t punctuation_length(std::string_view text) {
  for (const std::string_view longer : {"...", "..", "=>", "->", "::"}) {
    if (text.starts_with(longer)) return longer.size();
  }
  return 1;
}

}  // namespace

bool is_token(const Node& node) {
  using enum Syntax;
  return std::ranges::count(std::initializer_list<Syntax>{kNumber, kString, kSymbol, kWord, kName, kValue,
                                                          kRegister, kOperator, kKey, kLabel, kFlag, kPrefix,
                                                          kType, kTie, kIgnored, kMir},
                            node.kind) != 0;
}

Tokens::Tokens(std::string_view text, std::span<const Node> items)
    : done_(text.begin()), line_(text.begin()) {
  for (const Node& item : items) add_leaves(item);
  add_up_to(text.end());
}

void Tokens::add_leaves(const Node& node) {
  for (const Node& child : node.children) add_leaves(child);
  if (!is_token(node)) return;
  add_up_to(node.source.begin());
  add(node.is(Syntax::kMir) ? Token::kMir : Token::kLeaf, trim(node.source));
}

// What the grammar makes no node of.
void Tokens::add_up_to(const char* end) {
  for (std::string_view rest; !(rest = trim({done_, end})).empty();) {
    if (rest.starts_with("//")) {
      add(Token::kComment, trim(rest.substr(0, rest.find('\n'))));
    } else if (const size_t length = syntax::word_length(rest)) {
      add(Token::kKeyword, rest.substr(0, length));
    } else {
      add(Token::kPunctuation, rest.substr(0, punctuation_length(rest)));
    }
  }
}

void Tokens::add(Token::Kind kind, std::string_view text) {
  const std::string_view gap(done_, text.begin());
  const auto newlines = static_cast<size_t>(std::ranges::count(gap, '\n'));
  if (newlines != 0) line_ = gap.begin() + gap.rfind('\n') + 1;
  all_.push_back({.kind = kind,
                  .text = text,
                  .written_blanks = static_cast<size_t>(text.begin() - std::max(done_, line_)),
                  .written_column = static_cast<size_t>(text.begin() - line_),
                  .newlines = newlines});
  done_ = text.end();
}

Token* Tokens::at_or_after(const char* place) {
  return std::partition_point(begin(), end(), [&](const Token& token) { return token.text.begin() < place; });
}

Token* Tokens::next_from(Token* token) {
  while (token != end() && token->kind == Token::kComment) ++token;
  return token;
}

Token* Tokens::before(Token* token) {
  do --token;
  while (token->kind == Token::kComment);
  return token;
}

}  // namespace remir::format
