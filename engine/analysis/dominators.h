#pragma once

#include <cstdint>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// Queries take constant time, and stay true as instructions change. A block that the entry does not reach
// dominates itself alone, and nothing else dominates it.
class Dominators {
 public:
  explicit Dominators(const Function& function);

  // A block dominates itself.
  bool dominates(const Block& first, const Block& second) const;
  // So does an instruction. Both are in blocks.
  bool dominates(const Instr& first, const Instr& second) const;
  // In the tree: 1 for the entry, 0 for a block that it does not reach.
  uint32_t depth(const Block& block) const { return nodes_[block.index].depth; }
  bool is_reachable(const Block& block) const { return depth(block) != 0; }

 private:
  struct Node {
    uint32_t depth = 0;
    uint32_t first = 0, size = 0;  // its subtree, in the tree's pre-order
  };
  std::vector<Node> nodes_;
};

}  // namespace remir
