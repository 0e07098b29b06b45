#pragma once

#include <span>
#include <vector>

#include "dsl/ir/program.h"

namespace remir {

// The tables behind a DecisionTree.
struct TreeTables {
  std::vector<DecisionTree::Node> nodes;
  std::vector<DecisionTree::Edge> edges;
  std::vector<uint32_t> rules;

  DecisionTree view() const { return {nodes, edges, rules}; }
};

// Its rule numbers are indices in `rules`.
TreeTables build_tree(std::span<const Rule* const> rules);

}  // namespace remir
