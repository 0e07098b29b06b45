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
  if (kind == kAnyConstantFact && !operand.is_reg())
    return info != nullptr && info->kind == OperandKind::kSource ? std::optional(0U) : std::nullopt;
  const Operand value = read_operand(rewriter, root, index);
  // One bit is constant wherever more are.
  const unsigned bits = kind == kAnyConstantFact ? 1
                                                 : read_width(rewriter.function, value,
                                                              info == nullptr ? ValueType{} : info->type);
  const std::optional<uint64_t> constant = constant_of(rewriter, root, value, bits);
  return constant ? std::optional(kind == kAnyConstantFact ? 0 : constant_fact(*constant)) : std::nullopt;
}

// Sorts by `key`, and joins the operands of equal ones.
template <class Entry>
void merge(std::vector<Entry>& entries, uint32_t Entry::* key) {
  if (entries.size() < 2) return;
  std::ranges::sort(entries, {}, key);
  size_t kept = 0;
  for (const Entry& entry : entries) {
    if (entry.*key != entries[kept].*key) entries[++kept] = entry;
    entries[kept].operands |= entry.operands;
  }
  entries.resize(kept + 1);
}

}  // namespace

const std::vector<Candidate>& CandidateFinder::find(Rewriter& rewriter, const DecisionTree& tree,
                                                    const Instr& root, bool near_misses) {
  rewriter_ = &rewriter;
  tree_ = &tree;
  root_ = &root;
  near_misses_ = near_misses;
  known_kinds_ = 0;
  candidates_.clear();
  visit(0, kAllOperands);
  merge(candidates_, &Candidate::rule);
  return candidates_;
}

void CandidateFinder::visit(uint32_t index, OperandMask operands) {
  const DecisionTree::Node& node = tree_->nodes[index];
  // `any` is no debug instruction.
  const bool takes_opcode_only = index == 0 && root_->is_debug;
  for (const uint32_t rule : tree_->rules.subspan(node.first_rule, takes_opcode_only ? 0 : node.rule_count)) {
    candidates_.push_back(
        {rule & ~DecisionTree::kPicksByEdge, rule >= DecisionTree::kPicksByEdge ? operands : kAllOperands});
  }
  std::span<const DecisionTree::Edge> edges = tree_->edges.subspan(node.first_edge, node.edge_count);
  while (!edges.empty()) {
    const Fact kind = edges.back().fact & kKindMask;
    const auto of_kind = edges.subspan(
        kind == kOpcodeFact
            ? 0
            : std::ranges::lower_bound(edges, kind, {}, &DecisionTree::Edge::fact) - edges.begin());
    edges = edges.first(edges.size() - of_kind.size());
    const auto follow = [&](const Finding& finding) {
      const auto edge = std::ranges::lower_bound(of_kind, finding.fact, {}, &DecisionTree::Edge::fact);
      if (edge != of_kind.end() && edge->fact == finding.fact) visit(edge->node, finding.operands);
    };
    if (kind == kOpcodeFact) {
      follow({root_->info->id, kAllOperands});
    } else if (near_misses_ && !takes_opcode_only) {
      for (const DecisionTree::Edge& edge : of_kind) visit(edge.node, kAllOperands);
    } else if (!takes_opcode_only) {
      std::ranges::for_each(findings(kind), follow);
    }
  }
}

const std::vector<CandidateFinder::Finding>& CandidateFinder::findings(Fact kind) {
  const unsigned number = kind >> 24;
  std::vector<Finding>& found = findings_[number];
  if ((known_kinds_ >> number & 1) != 0) return found;
  known_kinds_ |= 1U << number;
  found.clear();
  for (int index = root_->results; index < root_->explicit_count; ++index) {
    if (root_->operands[index].is_imm() && kind != kConstantFact && kind != kAnyConstantFact) continue;
    if (const std::optional<uint32_t> fact = fact_of(*rewriter_, *root_, index, kind)) {
      found.push_back({kind | *fact, operand_bit(index)});
      if (kind == kAnyConstantFact && root_->operands[index].is_reg())
        found.push_back({kConstantRegisterFact, operand_bit(index)});
    }
  }
  merge(found, &Finding::fact);
  return found;
}

}  // namespace remir
