#pragma once

#include <array>
#include <vector>

#include "engine/rewrite/match.h"

namespace remir {

struct Candidate {
  uint32_t rule;
  OperandMask operands;  // that its `for S` need try
};

// Walks a decision tree.
class CandidateFinder {
 public:
  // The rules that may match `root`, in order, until the next call. With `near_misses`, all for its opcode.
  const std::vector<Candidate>& find(Rewriter& rewriter, const DecisionTree& tree, const Instr& root,
                                     bool near_misses);

 private:
  struct Finding {
    Fact fact;
    OperandMask operands;
  };

  void visit(uint32_t node, OperandMask operands);
  // Of one kind, found when an edge first asks.
  const std::vector<Finding>& findings(Fact kind);

  Rewriter* rewriter_ = nullptr;
  const DecisionTree* tree_ = nullptr;
  const Instr* root_ = nullptr;
  bool near_misses_ = false;
  std::array<std::vector<Finding>, 5> findings_;
  unsigned known_kinds_ = 0;
  std::vector<Candidate> candidates_;
};

}  // namespace remir
