#include "engine/rewrite/candidates.h"

#include "engine/rewrite/operands.h"

namespace remir {
namespace {

constexpr Fact kKindMask = 0xffU << 24;

std::optional<uint32_t> fact_of(Rewriter& rewriter, const Instr& root, int index, Fact kind) {
  const Operand& operand = root.operands[index];
  if (kind == kProducerFact) {
    const Instr* def = operand.is_reg() ? definition_of(rewriter, root, operand.reg) : nullptr;
    return def == nullptr || def->info == nullptr ? std::nullopt : std::optional(def->info->id);
  }
  if (kind == kNameFact) {
    const bool is_named = operand.kind >= Operand::kIntrinsic && operand.kind <= Operand::kFloatPredicate;
    return is_named ? std::optional(name_fact(rewriter.function.text(operand.name))) : std::nullopt;
  }
  const OperandInfo* info = operand_info(root, index);
  const Operand value = read_operand(rewriter, root, index);
  const unsigned bits = read_width(rewriter.function, value, info == nullptr ? ValueType{} : info->type);
  const std::optional<uint64_t> constant = constant_of(rewriter, root, value, bits);
  return constant ? std::optional(constant_fact(*constant)) : std::nullopt;
}

}  // namespace

const std::vector<uint32_t>& CandidateFinder::find(Rewriter& rewriter, const DecisionTree& tree,
                                                   const Instr& root, bool near_misses) {
  rewriter_ = &rewriter;
  tree_ = &tree;
  root_ = &root;
  near_misses_ = near_misses;
  known_kinds_ = 0;
  rules_.clear();
  visit(0);
  std::ranges::sort(rules_);
  return rules_;
}

void CandidateFinder::visit(uint32_t index) {
  const DecisionTree::Node& node = tree_->nodes[index];
  // `any` is no debug instruction.
  const bool takes_opcode_only = index == 0 && root_->is_debug;
  for (const uint32_t rule : tree_->rules.subspan(node.first_rule, takes_opcode_only ? 0 : node.rule_count))
    rules_.push_back(rule);
  std::span<const DecisionTree::Edge> edges = tree_->edges.subspan(node.first_edge, node.edge_count);
  while (!edges.empty()) {
    const Fact kind = edges[0].fact & kKindMask;
    if (takes_opcode_only && kind != kOpcodeFact) return;
    const auto of_kind = edges.first(
        std::ranges::upper_bound(edges, kind | ~kKindMask, {}, &DecisionTree::Edge::fact) - edges.begin());
    edges = edges.subspan(of_kind.size());
    if (near_misses_ && kind != kOpcodeFact) {
      for (const DecisionTree::Edge& edge : of_kind) visit(edge.node);
      continue;
    }
    for (const Fact fact : facts(kind)) {
      const auto edge = std::ranges::lower_bound(of_kind, fact, {}, &DecisionTree::Edge::fact);
      if (edge != of_kind.end() && edge->fact == fact) visit(edge->node);
    }
  }
}

const std::vector<Fact>& CandidateFinder::facts(Fact kind) {
  const unsigned number = kind >> 24;
  std::vector<Fact>& found = facts_[number];
  if ((known_kinds_ >> number & 1) != 0) return found;
  known_kinds_ |= 1U << number;
  found.clear();
  if (kind == kOpcodeFact) return found.push_back(root_->info->id), found;
  for (int index = root_->results; index < root_->explicit_count; ++index) {
    if (const std::optional<uint32_t> fact = fact_of(*rewriter_, *root_, index, kind))
      found.push_back(kind | *fact);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace remir
