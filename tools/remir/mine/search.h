#pragma once

#include <vector>

#include "tools/remir/mine/tree.h"

namespace remir::mine {

// Code that is cheaper than the tree and gave its results on some hundred inputs, the cheapest first. It has
// two instructions if `wants_pairs`, and otherwise one or none.
std::vector<Code> candidates_for(const Tree& tree, bool wants_pairs);

}  // namespace remir::mine
