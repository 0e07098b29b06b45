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

bool may_be_constant(const Operand& operand, const Instr* def) {
  // The target may read a physical register as a constant.
  return !operand.is_virtual() || (def != nullptr && passes_constants(*def));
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
  knows_uses_ = false;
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
  const Edge* const begin = tree_->edges.data() + node.first_edge;
  for (const Edge* end = begin + node.edge_count; end != begin;) {
    const Fact kind = end[-1].fact & kKindMask;
    const Edge* const first = kind == (begin->fact & kKindMask) ? begin : first_from(begin, end, kind);
    const auto follow = [&](const Finding& finding) {
      const Edge* edge = first_from(first, end, finding.fact);
      if (edge != end && edge->fact == finding.fact) visit(edge->node, finding.operands);
    };
    if (kind == kOpcodeFact) {
      follow({root_->info->id, kAllOperands});
    } else if (near_misses_ && !takes_opcode_only) {
      for (const Edge& edge : std::span(first, end)) visit(edge.node, kAllOperands);
    } else if (!takes_opcode_only) {
      for (const Finding& finding : findings(kind)) follow(finding);
    }
    end = first;
  }
}

const std::vector<CandidateFinder::Finding>& CandidateFinder::findings(Fact kind) {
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
    default: find_unread();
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
    if (operands[index].is_reg())
      uses_.push_back({static_cast<int>(index), definition_of(*rewriter_, *root_, operands[index].reg)});
  }
  return uses_;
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
  for (const auto [index, def] : uses()) {
    // One bit is constant wherever more are.
    if (may_be_constant(root_->operands[index], def) && constant_at(index, true))
      registers |= operand_bit(index);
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
  add(kConstantOrFieldFact, kAllOperands);
  if (sources != 0) add(kAnyConstantFact, sources);
  if (registers != 0) add(kConstantRegisterFact, registers);
}

void CandidateFinder::find_names() {
  for (int index = root_->results; index < root_->explicit_count; ++index) {
    const Operand& operand = root_->operands[index];
    if (operand.kind >= Operand::kIntrinsic && operand.kind <= Operand::kFloatPredicate)
      add(kNameFact | name_fact(rewriter_->function.text(operand.name)), operand_bit(index));
  }
}

void CandidateFinder::find_unread() {
  for (const Operand& operand : root_->operands) {
    if (operand.is_def() && operand.is_virtual() && rewriter_->function.user_count(operand.reg) != 0) return;
  }
  add(kUnreadFact, kAllOperands);
}

}  // namespace remir
