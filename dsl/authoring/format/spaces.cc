#include "dsl/authoring/format/layout.h"

namespace remir::format {
namespace {

bool stands_apart(const Token& token) {
  return token.is("=") || token.is("=>") || token.is("->") || token.is("::");
}

// Where the two tokens do not tell, a blank may have a meaning, as in `f (x)` or `imm -1`, and stays as it
// is.
bool has_space_between(const Token& left, const Token& right, bool is_written) {
  if (right.kind == Token::kComment) return true;
  if (right.is(",") || right.is(";") || right.is(")") || right.is("]") || left.is("(") || left.is("["))
    return false;
  if (left.is("{")) return !right.is("}");
  if (right.is("{") || right.is("}") || left.is("}") || left.is(",") || left.is(";")) return true;
  return left.kind == Token::kKeyword || right.kind == Token::kKeyword || stands_apart(left) ||
         stands_apart(right) || is_written;
}

void space_around(Token* token) { token[0].has_space = token[1].has_space = true; }

void space_colon(Token* colon) {
  colon[0].has_space = false;
  colon[1].has_space = true;
}

void space_node(Tokens& tokens, const Node& node) {
  switch (node.kind) {
    case Syntax::kBinary: return space_around(tokens.first(node[1]));
    case Syntax::kLabel: return space_colon(tokens.after(tokens.first(node)));
    case Syntax::kField:
    case Syntax::kSetting:
    case Syntax::kCells: return space_colon(tokens.before(tokens.first(node.children.back())));
    case Syntax::kOptional:
    case Syntax::kParameters: tokens.first(node)->has_space = false; return;
    case Syntax::kAlternative:
      if (Token* bar = tokens.before(tokens.first(node)); bar->is("|")) space_around(bar);
      return;
    default: return;
  }
}

}  // namespace

void set_spaces(Tokens& tokens, std::span<const Node> items) {
  for (Token& token : tokens) {
    if (&token == tokens.begin()) continue;
    // A joined line was apart from the one above, whatever its indentation.
    const Token& left = (&token)[-1];
    token.has_space = has_space_between(left, token, left.text.end() != token.text.begin());
  }
  for_each_node(items, [&](const Node& node) { space_node(tokens, node); });
}

}  // namespace remir::format
