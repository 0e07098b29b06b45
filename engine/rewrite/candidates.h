#pragma once

#include <array>
#include <vector>

#include "engine/rewrite/rewriter.h"

namespace remir {

// Walks a decision tree.
class CandidateFinder {
 public:
  // The rules that may match `root`, in order, until the next call. With `near_misses`, all for its opcode.
  const std::vector<uint32_t>& find(Rewriter& rewriter, const DecisionTree& tree, const Instr& root,
                                    bool near_misses);

 private:
  void visit(uint32_t node);
  // Of one kind, found when an edge first asks.
  const std::vector<Fact>& facts(Fact kind);

  Rewriter* rewriter_ = nullptr;
  const DecisionTree* tree_ = nullptr;
  const Instr* root_ = nullptr;
  bool near_misses_ = false;
  std::array<std::vector<Fact>, 4> facts_;
  unsigned known_kinds_ = 0;
  std::vector<uint32_t> rules_;
};

}  // namespace remir
