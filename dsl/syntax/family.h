#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dsl/syntax/node.h"
#include "engine/base/source_file.h"

namespace remir {

inline constexpr size_t kMaxFamily = 4096;

struct FamilyMember {
  Node node;          // without its "for" children
  std::string label;  // `T = F32, k = 2.0`; empty if there was no `for`
};

// The kList that a name after `in` stands for, or null.
using NamedLists = std::function<const Node*(const Node& name)>;

// One copy of `item` for each combination of its kFor children, which range over a list, a named list or
// `range(FROM, END)`. A kName that is a variable becomes its element, unless it is a kKey or follows a dot,
// and `${X}` in any leaf becomes the element's text. Throws InputError.
std::vector<FamilyMember> expand_family(const SourceFile& file, const Node& item,
                                        const NamedLists& lists = {});

// `item` with `element` in place of the variable.
void substitute(Node& item, const std::string& variable, const Node& element);

}  // namespace remir
