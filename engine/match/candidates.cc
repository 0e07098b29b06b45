#include "engine/match/candidates.h"

#include <algorithm>
#include <utility>

#include "engine/match/merge.h"

namespace remir {
namespace {

using Edge = DecisionTree::Edge;

// How many of the edges have a fact below `fact`.
size_t count_below(std::span<const Edge> edges, Fact fact) {
  size_t below = 0;
  size_t size = edges.size();
  for (; size > 1; size -= size / 2) below += edges[below + size / 2 - 1].fact < fact ? size / 2 : 0;
  return below + (size == 1 && edges[below].fact < fact ? 1 : 0);
}

// Cuts off the edges of the first kind.
std::span<const Edge> take_kind(std::span<const Edge>& edges) {
  const unsigned kind = kind_of(edges.front().fact);
  size_t count = edges.size();
  if (kind_of(edges.back().fact) != kind)
    count = kind_of(edges[1].fact) != kind ? 1 : count_below(edges, (kind + 1) << kFactKindShift);
  return std::exchange(edges, edges.subspan(count)).first(count);
}

constexpr uint8_t kNoEdge = 0;
constexpr uint8_t kManyEdges = 255;

size_t slot_of(Fact fact) { return fact + kind_of(fact) * 397; }

bool is_of_opcode(unsigned kind) { return kind == kind_of(kOpcodeFact) || kind == kind_of(kAskedOpcodeFact); }

}  // namespace

const std::vector<Candidate>& CandidateFinder::find(Rewriter& rewriter, const DecisionTree& tree,
                                                    const Instr& root, bool near_misses) {
  if (std::exchange(tree_, &tree) != &tree) index_root();
  opcode_ = root.info->id;
  facts_.begin(rewriter, root);
  candidates_.clear();
  if (near_misses || root.is_debug) {
    // `any` is no debug instruction.
    if (!root.is_debug) take_rules(0, kAllOperands);
    for (const Edge& edge : edges_of(0)) {
      if (kind_of(edge.fact) == kind_of(kOpcodeFact) ? edge.fact != opcode_ : root.is_debug) continue;
      near_misses ? visit_all_for_opcode(edge.node) : visit(edge.node, kAllOperands);
    }
  } else {
    visit_root();
  }
  if (candidates_.size() > 1) merge_by(candidates_, &Candidate::rule);
  return candidates_;
}

const std::vector<Candidate>& CandidateFinder::find_naming(Rewriter& rewriter, const DecisionTree& tree,
                                                           const Instr& root) {
  if (std::exchange(tree_, &tree) != &tree) index_root();
  facts_.begin(rewriter, root);
  candidates_.clear();
  for (const Edge& edge : edges_of(0)) {
    if (edge.fact == (kOpcodeFact | root.info->id) || edge.fact == (kAskedOpcodeFact | root.info->id))
      visit_all_for_names(edge.node);
  }
  if (candidates_.size() > 1) merge_by(candidates_, &Candidate::rule);
  return candidates_;
}

CandidateFinder::Edges CandidateFinder::edges_of(uint32_t node) const {
  return tree_->edges.subspan(tree_->nodes[node].first_edge, tree_->nodes[node].edge_count);
}

void CandidateFinder::index_root() {
  root_edges_ = {};
  other_kind_count_ = 0;
  for (Edges left = edges_of(0); !left.empty();) {
    const unsigned kind = kind_of(left[0].fact);
    root_edges_[kind] = take_kind(left);
    if (!is_of_opcode(kind) && kind != kind_of(kProducerFact))
      other_root_edges_[other_kind_count_++] = root_edges_[kind];
  }
  // This is done for each function, so a large root is searched instead.
  const bool is_large = edges_of(0).size() >= kManyEdges;
  root_slots_.fill(is_large ? kManyEdges : kNoEdge);
  for (size_t at = 0; !is_large && at < edges_of(0).size(); ++at) {
    uint8_t& slot = root_slots_[slot_of(edges_of(0)[at].fact) % root_slots_.size()];
    slot = slot == kNoEdge ? at + 1 : kManyEdges;
  }
}

inline void CandidateFinder::take_rules(uint32_t node, OperandMask operands) {
  for (const uint32_t rule :
       tree_->rules.subspan(tree_->nodes[node].first_rule, tree_->nodes[node].rule_count)) {
    candidates_.emplace_back(rule & ~DecisionTree::kPicksByEdge,
                             rule >= DecisionTree::kPicksByEdge ? operands : kAllOperands);
  }
}

inline void CandidateFinder::follow(Edges edges, Fact fact, OperandMask operands) {
  const size_t at = count_below(edges, fact);
  if (at != edges.size() && edges[at].fact == fact) visit(edges[at].node, operands);
}

[[gnu::always_inline]] inline void CandidateFinder::follow_from_root(Fact fact, OperandMask operands) {
  const uint8_t slot = root_slots_[slot_of(fact) % root_slots_.size()];
  if (slot == kNoEdge) return;
  if (slot == kManyEdges) return follow(root_edges_[kind_of(fact)], fact, operands);
  if (const Edge& edge = edges_of(0)[slot - 1]; edge.fact == fact) visit(edge.node, operands);
}

[[gnu::always_inline]] inline void CandidateFinder::follow_kind(Edges edges, OperandMask previous) {
  const unsigned kind = kind_of(edges[0].fact);
  if (Facts::is_asked(edges[0].fact)) {
    for (const Edge& edge : edges) {
      if (const OperandMask operands = facts_.ask(edge.fact, previous)) visit(edge.node, operands);
    }
  } else if (is_of_opcode(kind)) {
    follow(edges, kind << kFactKindShift | opcode_, kAllOperands);
  } else {
    for (const auto [fact, operands] : facts_.list(kind)) follow(edges, fact, operands);
  }
}

void CandidateFinder::visit_root() {
  take_rules(0, kAllOperands);
  follow_from_root(kOpcodeFact | opcode_, kAllOperands);
  follow_from_root(kAskedOpcodeFact | opcode_, kAllOperands);
  if (!root_edges_[kind_of(kProducerFact)].empty()) {
    for (const auto [fact, operands] : facts_.list(kind_of(kProducerFact))) follow_from_root(fact, operands);
  }
  for (const Edges edges : std::span(other_root_edges_).first(other_kind_count_))
    follow_kind(edges, kAllOperands);
}

void CandidateFinder::visit(uint32_t node, OperandMask operands) {
  take_rules(node, operands);
  for (Edges left = edges_of(node); !left.empty();) follow_kind(take_kind(left), operands);
}

// Only the root has edges for opcodes.
void CandidateFinder::visit_all_for_opcode(uint32_t node) {
  take_rules(node, kAllOperands);
  for (const Edge& edge : edges_of(node)) visit_all_for_opcode(edge.node);
}

void CandidateFinder::visit_all_for_names(uint32_t node) {
  take_rules(node, kAllOperands);
  for (const Edge& edge : edges_of(node)) {
    const auto is_it = [&](const auto& listed) { return listed.fact == edge.fact; };
    if (kind_of(edge.fact) != kind_of(kNameFact) ||
        std::ranges::any_of(facts_.list(kind_of(kNameFact)), is_it))
      visit_all_for_names(edge.node);
  }
}

}  // namespace remir
