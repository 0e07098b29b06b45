#pragma once

#include <cstdint>
#include <vector>

#include "engine/match/facts.h"

namespace remir {

struct Candidate {
  uint32_t rule;
  OperandMask operands;  // that its `for S` need try
};

// Walks a decision tree. What it finds is in the order of the rules, and lasts until the next call.
class CandidateFinder {
 public:
  explicit CandidateFinder(Facts& facts) : facts_(facts) {
    ways_.reserve(8);
    candidates_.reserve(8);
  }

  enum Reach : uint8_t {
    kMayMatch,
    kNearMisses,  // all rules for its opcode
    kNaming,      // those that name its opcode, but for those that name another intrinsic or predicate
  };
  const std::vector<Candidate>& find(const DecisionTree& tree, const Instr& root, Reach reach);

 private:
  using Switch = DecisionTree::Switch;
  struct Way {
    uint32_t node;
    OperandMask operands;
  };

  const DecisionTree::Edge* edge_for(const Switch& at, uint32_t fact) const;
  void add(uint32_t rule, OperandMask operands);
  void visit(uint32_t node, OperandMask picked);
  void follow(const Switch& at, OperandMask picked);
  void visit_all(uint32_t node, Reach reach, bool takes_leaves);

  Facts& facts_;
  const DecisionTree* tree_ = nullptr;
  const Instr* root_ = nullptr;
  std::vector<Way> ways_;  // a stack, of the switches being followed
  std::vector<Candidate> candidates_;
};

}  // namespace remir
