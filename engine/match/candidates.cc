#include "engine/match/candidates.h"

#include <algorithm>

namespace remir {

const std::vector<Candidate>& CandidateFinder::find(const DecisionTree& tree, const Instr& root,
                                                    Reach reach) {
  tree_ = &tree;
  root_ = &root;
  facts_.begin(root);
  candidates_.clear();
  if (reach == kMayMatch && !root.is_debug) {
    visit(0, kAllOperands);
  } else {
    // `any` is no debug instruction.
    visit_all(0, reach, reach == kNearMisses && !root.is_debug);
  }
  return candidates_;
}

inline const DecisionTree::Edge* CandidateFinder::edge_for(const Switch& at, uint32_t fact) const {
  if ((at.filter >> fact % 64 & 1) == 0) return nullptr;
  const DecisionTree::Edge* edge = &tree_->edges[at.first_edge];
  // Without a branch, since no predictor could guess it.
  for (size_t size = at.edge_count; size > 1; size -= size / 2)
    edge += edge[size / 2].fact <= fact ? size / 2 : 0;
  return edge->fact == fact ? edge : nullptr;
}

inline void CandidateFinder::add(uint32_t rule, OperandMask operands) {
  for (Candidate& known : candidates_) {
    if (known.rule == rule) return void(known.operands |= operands);
  }
  candidates_.push_back({rule, operands});
  for (size_t at = candidates_.size() - 1; at != 0 && candidates_[at - 1].rule > rule; --at)
    std::swap(candidates_[at - 1], candidates_[at]);
}

void CandidateFinder::visit(uint32_t node, OperandMask picked) {
  const DecisionTree::Node& at = tree_->nodes[node];
  for (const DecisionTree::Leaf& leaf : tree_->leaves.subspan(at.first_leaf, at.leaf_count)) {
    if (!facts_.has(leaf.traits)) continue;
    const bool passes = std::ranges::all_of(
        tree_->tests.subspan(leaf.first_test, leaf.test_count), [&](const OpcodeTest& test) {
          const Value answer = test.answer(*root_->info, test.argument, test.argument);
          return answer.kind() == Value::kBool ? answer.is_true() : answer.is_defined();
        });
    if (const OperandMask operands = passes ? facts_.operands_with(leaf.picked_traits, picked) : 0)
      add(leaf.rule, operands);
  }
  for (const Switch& next : tree_->switches.subspan(at.first_switch, at.switch_count)) {
    if (next.kind > FactKind::kAskedOpcode) {
      if (facts_.may_have(next.kind, next.filter) && facts_.has(next.traits)) follow(next, picked);
    } else if (const DecisionTree::Edge* edge = edge_for(next, root_->info->id)) {
      visit(edge->node, picked);
    }
  }
}

// Each edge once, however many operands have its fact.
void CandidateFinder::follow(const Switch& at, OperandMask picked) {
  const size_t first = ways_.size();
  facts_.for_each(at.kind, at.filter, at.is_of_picked ? picked : kAllOperands,
                  [&](uint32_t fact, OperandMask operands) {
                    const DecisionTree::Edge* edge = edge_for(at, fact);
                    if (edge == nullptr) return;
                    auto way = std::ranges::find(ways_.begin() + first, ways_.end(), edge->node, &Way::node);
                    (way != ways_.end() ? *way : ways_.emplace_back(edge->node, 0)).operands |= operands;
                  });
  while (ways_.size() > first) {
    const Way way = ways_.back();
    ways_.pop_back();
    visit(way.node, at.is_of_picked ? way.operands : picked);
  }
}

// Without `takes_leaves`, it has yet to pass an edge for the root's opcode.
void CandidateFinder::visit_all(uint32_t node, Reach reach, bool takes_leaves) {
  const DecisionTree::Node& at = tree_->nodes[node];
  for (const DecisionTree::Leaf& leaf :
       tree_->leaves.subspan(at.first_leaf, takes_leaves ? at.leaf_count : 0))
    add(leaf.rule, kAllOperands);
  for (const Switch& next : tree_->switches.subspan(at.first_switch, at.switch_count)) {
    const auto take = [&](uint32_t fact, OperandMask /*operands*/) {
      if (const DecisionTree::Edge* edge = edge_for(next, fact)) visit_all(edge->node, reach, true);
    };
    if (next.kind == FactKind::kOpcode ||
        (next.kind == FactKind::kAskedOpcode && reach == kNaming && !takes_leaves)) {
      take(root_->info->id, 0);
    } else if (takes_leaves && next.kind == FactKind::kName && reach == kNaming) {
      facts_.for_each(next.kind, next.filter, kAllOperands, take);
    } else if (takes_leaves) {
      for (const DecisionTree::Edge& edge : tree_->edges.subspan(next.first_edge, next.edge_count))
        visit_all(edge.node, reach, true);
    }
  }
}

}  // namespace remir
