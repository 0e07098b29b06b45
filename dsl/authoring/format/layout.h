#pragma once

#include <span>
#include <string>

#include "dsl/authoring/format/tokens.h"

// The steps of the formatter, in their order. Each has a file.
namespace remir::format {

// The author's line breaks stay, but for those around the parts of a rule or a test.
void break_lines(Tokens& tokens, std::span<const Node> items);
void set_spaces(Tokens& tokens, std::span<const Node> items);
void set_anchors(Tokens& tokens, std::span<const Node> items);
// Lines that the author has begun to align are aligned.
void align(Tokens& tokens, std::span<const Node> items);

// Gives each token its column and margin.
void place(Tokens& tokens);
std::string print(Tokens& tokens, std::string_view line_ending);

inline bool is_section(const Node& node) {
  return node.is(Syntax::kMatch) || node.is(Syntax::kWhere) || node.is(Syntax::kEmit);
}

}  // namespace remir::format
