#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "engine/match/facts.h"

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
  // The rules that name its opcode, but for those that name another intrinsic or predicate.
  const std::vector<Candidate>& find_naming(Rewriter& rewriter, const DecisionTree& tree, const Instr& root);

 private:
  using Edge = DecisionTree::Edge;
  using Edges = std::span<const Edge>;

  Edges edges_of(uint32_t node) const;
  void index_root();
  void visit_root();
  void visit(uint32_t node, OperandMask operands);
  void visit_all_for_opcode(uint32_t node);
  void visit_all_for_names(uint32_t node);
  void take_rules(uint32_t node, OperandMask operands);
  void follow_from_root(Fact fact, OperandMask operands);
  void follow(Edges edges, Fact fact, OperandMask operands);
  // `edges` are of one kind.
  void follow_kind(Edges edges, OperandMask previous);

  const DecisionTree* tree_ = nullptr;
  // Every instruction meets the tree's root. These are its edges by kind, and by a hash of their facts.
  std::array<Edges, kFactKinds> root_edges_;
  std::array<Edges, kFactKinds> other_root_edges_;  // but for opcodes and producers
  size_t other_kind_count_ = 0;
  std::array<uint8_t, 1024> root_slots_{};  // an edge's number plus one, kNoEdge or kManyEdges
  OpcodeId opcode_ = 0;
  Facts facts_;
  std::vector<Candidate> candidates_;
};

}  // namespace remir
