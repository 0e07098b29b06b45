#pragma once

#include <span>
#include <vector>

#include "dsl/ir/program.h"

namespace remir {

// The tables behind a DecisionTree.
struct TreeTables {
  std::vector<DecisionTree::Node> nodes;
  std::vector<DecisionTree::Switch> switches;
  std::vector<DecisionTree::Edge> edges;
  std::vector<DecisionTree::Leaf> leaves;
  std::vector<OpcodeTest> tests;
  std::vector<OpcodeQuestion> questions;  // the same, for the generator

  DecisionTree view() const { return {nodes, switches, edges, leaves, tests}; }
};

// Its rule numbers are indices in `rules`.
TreeTables build_tree(std::span<const Rule* const> rules);

}  // namespace remir
