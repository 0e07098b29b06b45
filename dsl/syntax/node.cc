#include "dsl/syntax/node.h"

#include <algorithm>

namespace remir {

std::vector<const Node*> Node::all(Syntax child_kind) const {
  std::vector<const Node*> found;
  for (const Node& child : children) {
    if (child.is(child_kind)) found.push_back(&child);
  }
  return found;
}

std::string unquoted(const Node& string) {
  std::string text;
  for (size_t i = 1; i + 1 < string.text.size(); ++i) {
    if (string.text[i] == '\\') ++i;
    text += string.text[i];
  }
  return text;
}

std::string doc_comment(std::string_view file_text, const Node& item) {
  std::string_view above = file_text.substr(0, item.source.data() - file_text.data());
  above = above.substr(0, above.rfind('\n') + 1);
  std::vector<std::string_view> lines;
  while (!above.empty()) {
    above.remove_suffix(1);
    const size_t start = above.rfind('\n') + 1;
    std::string_view line = above.substr(start);
    above = above.substr(0, start);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with("///")) break;
    line.remove_prefix(line.starts_with("/// ") ? 4 : 3);
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  std::string doc;
  for (size_t i = lines.size(); i-- > 0;) doc.append(lines[i]).append(i == 0 ? "" : "\n");
  return doc;
}

}  // namespace remir
