#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dsl/syntax/node.h"

namespace remir::format {

struct Token {
  enum Kind : uint8_t { kLeaf, kKeyword, kPunctuation, kComment, kMir };

  bool is(std::string_view spelling) const { return kind == kPunctuation && text == spelling; }
  bool opens() const { return is("(") || is("[") || is("{"); }
  bool closes() const { return is(")") || is("]") || is("}"); }

  Kind kind;
  std::string_view text;
  size_t written_blanks = 0;  // before it, on its line
  size_t written_column = 0;

  // What the layout decides.
  size_t newlines = 0;  // before it
  bool has_space = false;
  size_t padding = 0;  // that aligns it with the lines around it
  // Where it goes if it starts a line: so far right of another token, or of the margin of that one's line.
  struct Anchor {
    const Token* token = nullptr;  // null for the left edge
    size_t offset = 0;
    bool is_margin = false;
  } anchor;
  bool sets_margin = false;  // as the first of a line does

  // What follows from that.
  size_t column = 0, margin = 0;
};

// Whether its text is one token, whatever blanks it holds.
bool is_token(const Node& node);

// All of a file that parses, but for its blanks.
class Tokens {
 public:
  Tokens(std::string_view text, std::span<const Node> items);

  Token* begin() { return all_.data(); }
  Token* end() { return all_.data() + all_.size(); }
  // None of these is a comment.
  Token* first(const Node& node) { return next_from(at_or_after(node.source.begin())); }
  Token* last(const Node& node) { return before(at_or_after(node.source.end())); }
  Token* before(Token* token);
  Token* after(Token* token) { return next_from(token + 1); }

 private:
  void add_leaves(const Node& node);
  void add_up_to(const char* end);
  void add(Token::Kind kind, std::string_view text);
  Token* at_or_after(const char* place);
  Token* next_from(Token* token);

  std::vector<Token> all_;
  const char* done_;  // the end of the last token
  const char* line_;  // the start of its last line
};

// Calls `visit` with each node, an outer one before those inside it.
template <class Visit>
void for_each_node(std::span<const Node> nodes, const Visit& visit) {
  for (const Node& node : nodes) {
    visit(node);
    for_each_node(node.children, visit);
  }
}

}  // namespace remir::format
