#include "dsl/authoring/format/format.h"

#include <algorithm>

#include "dsl/authoring/format/layout.h"
#include "dsl/rules/grammar.h"
#include "engine/base/text.h"

namespace remir {
namespace {

// Without the blanks that the layout may change.
std::string_view essence_of(const Node& leaf) {
  return trim(leaf.is(Syntax::kMir) ? leaf.source.substr(0, leaf.source.size() - 1) : leaf.source);
}

bool is_same_tree(const Node& one, const Node& other) {
  if (one.kind != other.kind || (format::is_token(one) && essence_of(one) != essence_of(other))) return false;
  return std::ranges::equal(one.children, other.children, is_same_tree);
}

}  // namespace

std::string format_rules(const SourceFile& file) {
  std::vector<Diagnostic> errors;
  const std::vector<Node> items = syntax::parse_items(file, syntax::rules_item, errors);
  if (!errors.empty()) throw InputError(std::move(errors));

  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::string_view mark = file.text().starts_with(kByteOrderMark) ? kByteOrderMark : "";
  const std::string_view text = file.text().substr(mark.size());
  const std::string_view line_ending = text.substr(0, text.find('\n')).ends_with('\r') ? "\r\n" : "\n";
  format::Tokens tokens(text, items);
  format::break_lines(tokens, items);
  format::set_spaces(tokens, items);
  format::set_anchors(tokens, items);
  format::align(tokens, items);
  const SourceFile formatted(file.path(), std::string(mark) + format::print(tokens, line_ending));

  // In places a blank decides what a line means.
  const std::vector<Node> again = syntax::parse_items(formatted, syntax::rules_item, errors);
  const auto changed = std::ranges::mismatch(items, again, is_same_tree);
  if (changed.in1 == items.end() && changed.in2 == again.end() && errors.empty())
    return std::string(formatted.text());
  throw InputError(file, changed.in1 == items.end() ? text.substr(0, 0) : changed.in1->source.substr(0, 1),
                   "this would read differently once formatted, so the file is left as it is");
}

}  // namespace remir
