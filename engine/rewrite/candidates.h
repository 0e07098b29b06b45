#pragma once

#include <array>
#include <bitset>
#include <optional>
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

  struct Use {
    int index;
    const Instr* def;  // null if there is no single one
  };

  using Edge = DecisionTree::Edge;
  static constexpr size_t kKinds = 6;

  void index_root();
  void visit_root();
  void visit(uint32_t node, OperandMask operands);
  void take_rules(const DecisionTree::Node& node, OperandMask operands);
  void follow(const Edge* first, const Edge* end, const Finding& finding);
  // Of one kind, found when an edge first asks.
  const std::vector<Finding>& findings(Fact kind);
  void find_producers();
  void find_constants();
  void find_any_constants();
  void find_names();
  bool is_unread() const;
  bool may_hold_constant(const Use& use) const;
  void add(Fact fact, OperandMask operands);
  // The root's explicit register uses, found once for all kinds.
  const std::vector<Use>& uses();
  std::optional<uint64_t> constant_at(int index, bool only_lowest_bit) const;

  Rewriter* rewriter_ = nullptr;
  const DecisionTree* tree_ = nullptr;
  // Every instruction meets the tree's root: where its edges of each kind start, and a filter of their facts.
  std::array<const Edge*, kKinds + 1> root_edges_{};
  std::bitset<2048> root_facts_;
  const Instr* root_ = nullptr;
  bool near_misses_ = false;
  std::array<std::vector<Finding>, kKinds> findings_;
  unsigned known_kinds_ = 0;
  std::vector<Use> uses_;
  bool knows_uses_ = false;
  std::vector<Candidate> candidates_;
};

}  // namespace remir
