#include <algorithm>
#include <functional>

#include "dsl/authoring/format/layout.h"

namespace remir::format {
namespace {

// Tokens of neighbouring lines that may stand under one another.
using Column = std::vector<Token*>;
// The token of a line that is in the column; null if it has none, which ends the column.
using CellOf = std::function<Token*(const Node& line)>;

size_t widest_of(const Column& column) { return std::ranges::max(column, {}, &Token::column)->column; }

void align_if(bool is_begun, const Column& column) {
  if (!is_begun) return;
  const size_t widest = widest_of(column);
  for (Token* cell : column) cell->padding += widest - cell->column;
}

bool is_padded(const Token* cell) { return cell->newlines == 0 && cell->written_blanks > 1; }

bool is_one_line(Token* first, Token* last) {
  return std::all_of(first + 1, last + 1, [](const Token& token) { return token.newlines == 0; });
}

// A blank line ends a column too.
void for_each_column(Tokens& tokens, const Node& parent, const CellOf& cell_of,
                     const std::function<void(const Column&)>& visit) {
  Column column;
  const auto finish = [&] {
    if (column.size() > 1) visit(column);
    column.clear();
  };
  Token* previous = nullptr;
  for (const Node& line : parent.children) {
    Token *first = tokens.first(line), *cell = cell_of(line);
    const bool is_usable = cell != nullptr && is_one_line(first, cell) &&
                           (previous == nullptr || first->newlines != 0 || first[-1].is("|"));
    if (!is_usable || (previous != nullptr && std::any_of(previous + 1, first + 1, [](const Token& each) {
                         return each.newlines > 1;
                       })))
      finish();
    if (is_usable) column.push_back(cell);
    previous = tokens.last(line);
  }
  finish();
}

// What follows the labels. In a pattern, the lines without one stand there too.
void align_labels(Tokens& tokens, const Node& section) {
  const auto cell_of = [&](const Node& line) {
    if (line[0].is(Syntax::kLabel)) return tokens.after(tokens.after(tokens.first(line)));
    return tokens.first(line);
  };
  const size_t start = tokens.first(section)->written_column + std::string_view("match ").size();
  for_each_column(tokens, section, cell_of, [&](Column column) {
    const auto is_unlabelled = [](const Token* cell) { return !cell[-1].is(":"); };
    if (section.is(Syntax::kWhere)) std::erase_if(column, is_unlabelled);
    const auto is_begun = [&](const Token* cell) {
      return is_unlabelled(cell) ? cell->written_column > start : is_padded(cell);
    };
    align_if(std::ranges::any_of(column, is_begun), column);
  });
}

// The `=` of a line, the `=>` of a row, or the `where` of an alternative.
Token* separator_of(Tokens& tokens, const Node& line) {
  if (line.is(Syntax::kRow)) return tokens.after(tokens.last(line[0]));
  if (const Node* results = line.is(Syntax::kLine) ? line.find(Syntax::kResults) : nullptr)
    return tokens.after(tokens.last(*results));
  const Node* clause = line.is(Syntax::kAlternative) ? line.find(Syntax::kClause) : nullptr;
  return clause == nullptr ? nullptr : tokens.before(tokens.first(*clause));
}

void align_separators(Tokens& tokens, const Node& parent) {
  const auto cell_of = [&](const Node& line) { return separator_of(tokens, line); };
  for_each_column(tokens, parent, cell_of, [](Column column) {
    // The line that gives the result may stand apart from its temporaries.
    const Token* last = column.back();
    if (last->is("=") && !is_padded(last) && last->column < widest_of(column)) column.pop_back();
    align_if(std::ranges::any_of(column, is_padded), column);
  });
}

// The braces of `if … {` and `else {`, where each starts a line's own statements.
void align_branches(Tokens& tokens, const Node& head) {
  Column column;
  for (const Node* choice = &head; choice != nullptr;) {
    const Node* next = nullptr;
    for (const Node& body : std::span(choice->children).subspan(1)) {
      Token* brace = tokens.first(body);
      if (&body != &(*choice)[1] && tokens.before(brace)->newlines == 0) return;
      if (!brace->is("{")) next = &body[0];
      if (brace->is("{") && brace[1].newlines == 0) column.push_back(brace);
    }
    choice = next;
  }
  align_if(std::ranges::any_of(column, is_padded), column);
}

}  // namespace

void align(Tokens& tokens, std::span<const Node> items) {
  place(tokens);
  for_each_node(items, [&](const Node& node) {
    if (node.is(Syntax::kMatch) || node.is(Syntax::kWhere)) align_labels(tokens, node);
    if (node.is(Syntax::kChoice) && tokens.before(tokens.first(node))->text != "else")
      align_branches(tokens, node);
  });
  place(tokens);
  for_each_node(items, [&](const Node& node) {
    if (is_section(node) || node.is(Syntax::kBody) || node.is(Syntax::kPattern))
      align_separators(tokens, node);
  });
}

}  // namespace remir::format
