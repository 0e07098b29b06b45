#include "engine/rewrite/candidates.h"

#include <algorithm>
#include <utility>

#include "engine/rewrite/operands.h"

namespace remir {
namespace {

constexpr Fact kKindMask = 0xffU << 24;

// Up to this many, a walk beats a search and a sort.
constexpr size_t kFew = 8;

using Edge = DecisionTree::Edge;

// The first edge whose fact is not below `fact`, or `end`. It is mostly near the end.
const Edge* first_from(const Edge* begin, const Edge* end, Fact fact) {
  if (static_cast<size_t>(end - begin) > kFew && (end - kFew)->fact >= fact) {
    size_t size = end - begin;
    for (; size > 1; size -= size / 2) begin += begin[size / 2 - 1].fact < fact ? size / 2 : 0;
    return begin;
  }
  while (end != begin && end[-1].fact >= fact) --end;
  return end;
}

size_t filter_bit(Fact fact) { return (fact + (fact >> 24) * 397) % 2048; }

bool may_be_constant(const Operand& operand, const Instr* def) {
  // The target may read a physical register as a constant.
  return !operand.is_virtual() || (def != nullptr && passes_constants(*def));
}

// Sorts by `key`, and joins the operands of equal ones.
template <class Entry>
void merge(std::vector<Entry>& entries, uint32_t Entry::* key) {
  if (entries.size() < 2) return;
  const auto is_out_of_order = [&](const Entry& one, const Entry& next) { return one.*key >= next.*key; };
  if (std::ranges::adjacent_find(entries, is_out_of_order) == entries.end()) return;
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
  if (std::exchange(tree_, &tree) != &tree) index_root();
  root_ = &root;
  near_misses_ = near_misses;
  known_kinds_ = 0;
  knows_uses_ = false;
  candidates_.clear();
  near_misses || root.is_debug ? visit(0, kAllOperands) : visit_root();
  merge(candidates_, &Candidate::rule);
  return candidates_;
}

void CandidateFinder::index_root() {
  const std::span<const Edge> edges =
      tree_->edges.subspan(tree_->nodes[0].first_edge, tree_->nodes[0].edge_count);
  for (Fact kind = 0; kind <= kKinds; ++kind)
    root_edges_[kind] = first_from(edges.data(), edges.data() + edges.size(), kind << 24);
  root_facts_.reset();
  for (const Edge& edge : edges) root_facts_[filter_bit(edge.fact)] = true;
}

void CandidateFinder::visit_root() {
  take_rules(tree_->nodes[0], kAllOperands);
  const auto follow_filtered = [&](Fact kind, const Finding& finding) {
    if (root_facts_[filter_bit(finding.fact)]) follow(root_edges_[kind], root_edges_[kind + 1], finding);
  };
  follow_filtered(0, {root_->info->id, kAllOperands});
#pragma clang loop unroll(full)
  for (Fact kind = 1; kind < kKinds; ++kind) {
    if (root_edges_[kind] == root_edges_[kind + 1]) continue;
    for (const Finding& finding : findings(kind << 24)) follow_filtered(kind, finding);
  }
}

inline void CandidateFinder::take_rules(const DecisionTree::Node& node, OperandMask operands) {
  for (const uint32_t rule : tree_->rules.subspan(node.first_rule, node.rule_count)) {
    candidates_.push_back(
        {rule & ~DecisionTree::kPicksByEdge, rule >= DecisionTree::kPicksByEdge ? operands : kAllOperands});
  }
}

void CandidateFinder::follow(const Edge* first, const Edge* end, const Finding& finding) {
  const Edge* edge = first_from(first, end, finding.fact);
  if (edge == end || edge->fact != finding.fact) return;
  const DecisionTree::Node& node = tree_->nodes[edge->node];
  node.edge_count == 0 ? take_rules(node, finding.operands) : visit(edge->node, finding.operands);
}

void CandidateFinder::visit(uint32_t index, OperandMask operands) {
  const DecisionTree::Node& node = tree_->nodes[index];
  // `any` is no debug instruction.
  const bool takes_opcode_only = index == 0 && root_->is_debug;
  if (!takes_opcode_only) take_rules(node, operands);
  const Edge* const begin = tree_->edges.data() + node.first_edge;
  for (const Edge* end = begin + node.edge_count; end != begin;) {
    const Fact kind = end[-1].fact & kKindMask;
    const Edge* const first = kind == (begin->fact & kKindMask) ? begin : first_from(begin, end, kind);
    if (kind == kOpcodeFact) {
      follow(first, end, {root_->info->id, kAllOperands});
    } else if (near_misses_ && !takes_opcode_only) {
      for (const Edge& edge : std::span(first, end)) visit(edge.node, kAllOperands);
    } else if (!takes_opcode_only) {
      for (const Finding& finding : findings(kind)) follow(first, end, finding);
    }
    end = first;
  }
}

[[gnu::always_inline]] inline const std::vector<CandidateFinder::Finding>& CandidateFinder::findings(
    Fact kind) {
  const unsigned number = kind >> 24;
  std::vector<Finding>& found = findings_[number];
  if ((known_kinds_ >> number & 1) != 0) return found;
  known_kinds_ |= 1U << number;
  found.clear();
  switch (kind) {
    case kProducerFact: find_producers(); break;
    case kConstantFact: find_constants(); break;
    case kAnyConstantFact: find_any_constants(); break;
    case kNameFact: find_names(); break;
    default:
      if (is_unread()) found.push_back({kUnreadFact, kAllOperands});
  }
  if (found.size() > kFew) merge(found, &Finding::fact);
  return found;
}

inline void CandidateFinder::add(Fact fact, OperandMask operands) {
  std::vector<Finding>& found = findings_[fact >> 24];
  for (Finding& known : std::span(found).first(std::min(found.size(), kFew))) {
    if (known.fact != fact) continue;
    known.operands |= operands;
    return;
  }
  found.push_back({fact, operands});
}

const std::vector<CandidateFinder::Use>& CandidateFinder::uses() {
  if (std::exchange(knows_uses_, true)) return uses_;
  uses_.clear();
  const std::span<const Operand> operands = root_->explicit_operands();
  for (size_t index = root_->results; index < operands.size(); ++index) {
    if (!operands[index].is_reg()) continue;
    // Whether the definition comes first is left to the rule.
    const Reg reg = operands[index].reg;
    const Instr* def = reg.is_virtual() ? rewriter_->function.only_def(reg) : nullptr;
    uses_.push_back({static_cast<int>(index), def != nullptr ? def : definition_of(*rewriter_, *root_, reg)});
  }
  return uses_;
}

// The two usual answers come without a search.
inline bool CandidateFinder::may_hold_constant(const Use& use) const {
  const Operand& operand = root_->operands[use.index];
  if (!may_be_constant(operand, use.def)) return false;
  if (operand.is_virtual() && use.def->explicit_count == 2) {
    const Operand& source = use.def->operands[1];
    if (source.is_imm()) return true;
    const Instr* def = source.is_virtual() ? rewriter_->function.only_def(source.reg) : nullptr;
    if (def != nullptr && !passes_constants(*def)) return false;
  }
  // One bit is constant wherever more are.
  return constant_at(use.index, true).has_value();
}

std::optional<uint64_t> CandidateFinder::constant_at(int index, bool only_lowest_bit) const {
  const Operand value = read_operand(*rewriter_, *root_, index);
  if (only_lowest_bit) return constant_of(*rewriter_, *root_, value, 1);
  const OperandInfo* info = operand_info(*root_, index);
  return constant_of(*rewriter_, *root_, value,
                     read_width(rewriter_->function, value, info == nullptr ? ValueType{} : info->type));
}

void CandidateFinder::find_producers() {
  for (const auto [index, def] : uses()) {
    if (def != nullptr && def->info != nullptr) add(kProducerFact | def->info->id, operand_bit(index));
  }
}

void CandidateFinder::find_constants() {
  auto use = uses().begin();
  for (int index = root_->results; index < root_->explicit_count; ++index) {
    const Operand& operand = root_->operands[index];
    if (operand.is_reg() && !may_be_constant(operand, use++->def)) continue;
    // Most operands are fields that hold 0.
    const OperandInfo* info = operand_info(*root_, index);
    const bool is_zero_field =
        operand.is_imm() && operand.value == 0 && info != nullptr && info->kind != OperandKind::kSource;
    if (const std::optional<uint64_t> constant = is_zero_field ? 0 : constant_at(index, false))
      add(kConstantFact | constant_fact(*constant), operand_bit(index));
  }
}

void CandidateFinder::find_any_constants() {
  OperandMask registers = 0;
  for (const Use& use : uses()) {
    if (may_hold_constant(use)) registers |= operand_bit(use.index);
  }
  const bool has_others = root_->results + uses_.size() != root_->explicit_count;
  if (registers == 0 && !has_others) return;
  OperandMask sources = registers;
  const int described = root_->results == root_->info->results ? root_->info->operands.size() : 0;
  const OperandInfo* const infos = root_->info->operands.begin();
  for (int index = root_->results, end = std::min<int>(described, root_->explicit_count); index < end;
       ++index) {
    if (infos[index].kind == OperandKind::kSource && !root_->operands[index].is_reg())
      sources |= operand_bit(index);
  }
  std::vector<Finding>& found = findings_[kAnyConstantFact >> 24];
  found.push_back({kConstantOrFieldFact, kAllOperands});
  if (sources != 0) found.push_back({kAnyConstantFact, sources});
  if (registers != 0) found.push_back({kConstantRegisterFact, registers});
}

void CandidateFinder::find_names() {
  for (int index = root_->results; index < root_->explicit_count; ++index) {
    const Operand& operand = root_->operands[index];
    if (operand.kind >= Operand::kIntrinsic && operand.kind <= Operand::kFloatPredicate)
      add(kNameFact | name_fact(rewriter_->function.text(operand.name)), operand_bit(index));
  }
}

bool CandidateFinder::is_unread() const {
  for (const Operand& operand : root_->operands) {
    if (operand.is_def() && operand.is_virtual() && rewriter_->function.user_count(operand.reg) != 0)
      return false;
  }
  return true;
}

}  // namespace remir
