#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dsl/syntax/kinds.h"

namespace remir {

// The syntax tree of every language of remir.
struct Node {
  Syntax kind = Syntax::kName;
  std::string_view source;  // in the file: the place that messages name
  std::string text;         // of a leaf, with its family's `${…}` filled in
  std::vector<Node> children;

  bool is(Syntax other) const { return kind == other; }
  const Node& operator[](size_t index) const { return children[index]; }
  // The first child of that kind, or null.
  const Node* find(Syntax child_kind) const {
    for (const Node& child : children) {
      if (child.is(child_kind)) return &child;
    }
    return nullptr;
  }
  std::vector<const Node*> all(Syntax child_kind) const;
};

// A kString leaf without its quotes and backslashes.
std::string unquoted(const Node& string);

// The `///` lines right above `item`, joined by newlines. `file_text` holds it.
std::string doc_comment(std::string_view file_text, const Node& item);

}  // namespace remir
