#include <algorithm>
#include <utility>

#include "dsl/authoring/format/layout.h"
#include "engine/base/text.h"

namespace remir::format {
namespace {

constexpr size_t kBlanksBeforeComment = 2;

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

// The MIR of a test up to its last line, if that has only the closing brace; else nothing.
std::string_view lines_above_brace(const Token& token) {
  const size_t newline = token.text.rfind('\n');
  const bool is_alone = newline != std::string_view::npos && trim(token.text.substr(newline)) == "}";
  return token.text.substr(0, is_alone ? newline + 1 : 0);
}

size_t end_column(const Token& token) {
  if (!lines_above_brace(token).empty()) return token.margin + 1;
  const size_t newline = token.text.rfind('\n');
  return newline == std::string_view::npos ? token.column + width_of(token.text)
                                           : width_of(token.text.substr(newline + 1));
}

bool ends_line_of_code(const Token& token, const Token* first) {
  return token.kind == Token::kComment && token.newlines == 0 && &token != first;
}

// Those of neighbouring lines stand under one another.
void place_comments(Tokens& tokens) {
  std::vector<Token*> run;
  size_t lines_since = 0;
  const auto finish = [&] {
    size_t column = 0;
    for (const Token* comment : run)
      column = std::max(column, end_column(comment[-1]) + kBlanksBeforeComment);
    for (Token* comment : run) comment->column = column;
    run.clear();
  };
  for (Token& token : tokens) {
    lines_since += token.newlines + (token.kind == Token::kMir ? std::ranges::count(token.text, '\n') : 0);
    if (!ends_line_of_code(token, tokens.begin())) continue;
    if (std::exchange(lines_since, 0) > 1) finish();
    run.push_back(&token);
  }
  finish();
}

}  // namespace

void place(Tokens& tokens) {
  for (Token& token : tokens) {
    const bool starts_line = token.newlines != 0 || &token == tokens.begin();
    const Token::Anchor& anchor = token.anchor;
    if (!starts_line) {
      token.column = end_column((&token)[-1]) + (token.has_space ? 1 : 0);
    } else if (anchor.token == nullptr) {
      token.column = 0;
    } else {
      token.column = (anchor.is_margin ? anchor.token->margin : anchor.token->column) + anchor.offset;
    }
    token.column += token.padding;
    token.margin = starts_line || token.sets_margin ? token.column : (&token)[-1].margin;
  }
}

std::string print(Tokens& tokens, std::string_view line_ending) {
  place(tokens);
  place_comments(tokens);
  std::string text;
  size_t column = 0;
  for (const Token& token : tokens) {
    for (size_t left = token.newlines; left > 0; --left) text += line_ending;
    text.append(token.column - (token.newlines == 0 ? column : 0), ' ');
    const std::string_view above = lines_above_brace(token);
    above.empty() ? text.append(token.text) : text.append(above).append(token.margin, ' ').append("}");
    column = end_column(token);
  }
  return text.empty() ? text : text.append(line_ending);
}

}  // namespace remir::format
