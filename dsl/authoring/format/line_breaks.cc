#include <algorithm>

#include "dsl/authoring/format/layout.h"

namespace remir::format {
namespace {

void start_line(Token* token) { token->newlines = std::max<size_t>(token->newlines, 1); }

void join_line_above(Token* token) {
  if (token[-1].kind != Token::kComment) token->newlines = 0;
}

bool is_part(const Node& node) {
  using enum Syntax;
  return is_section(node) || node.is(kRefuse) || node.is(kGiven) || node.is(kExpect) || node.is(kUnchanged) ||
         node.is(kStops) || node.is(kFails);
}

void break_parts(Tokens& tokens, const Node& item) {
  join_line_above(tokens.before(tokens.first(*std::ranges::find_if(item.children, is_part))));
  for (const Node& part : item.children) {
    if (!is_part(part)) continue;
    start_line(tokens.first(part));
    if (!part.children.empty()) join_line_above(tokens.after(tokens.first(part)));
  }
  start_line(tokens.last(item));
}

// The comments right above it belong to it.
void set_apart(Tokens& tokens, const Node& item) {
  Token* top = tokens.first(item);
  while (top != tokens.begin() && top->newlines == 1 && top[-1].kind == Token::kComment &&
         (top[-1].newlines != 0 || top - 1 == tokens.begin()))
    --top;
  top->newlines = 2;
  Token* next =
      std::find_if(tokens.last(item) + 1, tokens.end(), [](const Token& each) { return each.newlines != 0; });
  if (next != tokens.end()) next->newlines = 2;
}

}  // namespace

void break_lines(Tokens& tokens, std::span<const Node> items) {
  for (const Node& item : items) {
    if (!item.is(Syntax::kRule) && !item.is(Syntax::kTest)) continue;
    break_parts(tokens, item);
    set_apart(tokens, item);
  }
  for (Token& token : tokens) {
    const bool is_first = &token == tokens.begin();
    const size_t most = is_first ? 0 : token.closes() || (&token)[-1].opens() ? 1 : 2;
    token.newlines = std::min(token.newlines, most);
  }
}

}  // namespace remir::format
