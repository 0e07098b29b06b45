#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/remir/mine/tree.h"

namespace remir::mine {

// How a test's instructions differ from the tree's.
struct Variation {
  std::optional<Numbers> numbers;
  int node = -1;  // it has a second user, or lacks `dropped_flag`
  uint32_t dropped_flag = 0;
  const ModeField* flipped = nullptr;
};

struct WhereClause {
  std::string label;
  std::string text;  // `{N}` stands for constant N of the tree
  Variation breach;  // which it refuses, and no clause before it
};

// A rule that is not yet text.
struct Draft {
  Tree tree;
  Code replacement;
  std::vector<bool> is_free;          // for each constant of the tree, whether any may stand there
  std::vector<std::string> formulas;  // for each of the replacement
  std::vector<WhereClause> clauses;
};

}  // namespace remir::mine
