#include "engine/rewrite/facts.h"

#include "engine/rewrite/merge.h"
#include "engine/rewrite/operands.h"

namespace remir {
namespace {

bool is_field_at(std::span<const OperandInfo> infos, size_t index) {
  return index < infos.size() && is_field(infos[index]);
}

}  // namespace

inline void Facts::add(Fact fact, int operand) {
  std::vector<OperandFact>& found = findings_[kind_of(fact)];
  for (OperandFact& known : std::span(found).first(std::min(found.size(), kFewEntries))) {
    if (known.fact != fact) continue;
    known.operands |= operand_bit(operand);
    return;
  }
  found.push_back({fact, operand_bit(operand)});
}

void Facts::survey_operands() {
  known_kinds_ |= 1U << kind_of(kProducerFact);
  std::vector<OperandFact>& producers = findings_[kind_of(kProducerFact)];
  producers.clear();
  constant_registers_ = literals_ = constant_count_ = 0;
  has_non_register_ = false;
  const std::span<const OperandInfo> infos = operand_infos(*instr_);
  const Operand* const operands = instr_->operands.data();
  for (int index = instr_->results, end = instr_->explicit_count; index < end; ++index) {
    const Operand& operand = operands[index];
    if (!operand.is_reg()) {
      has_non_register_ = true;
      if (is_field_at(infos, index) || !is_literal(operand)) continue;
      literals_ |= operand_bit(index);
      ++constant_count_;
      continue;
    }
    // Whether the definition comes first is left to the rule.
    const Instr* def = operand.reg.is_virtual() ? rewriter_->function.only_def(operand.reg) : nullptr;
    if (def == nullptr) def = definition_of(*rewriter_, *instr_, operand.reg);
    if (def != nullptr && def->info != nullptr) add(kProducerFact | def->info->id, index);
    if (!may_hold_constant(index, def)) continue;
    constant_registers_ |= operand_bit(index);
    ++constant_count_;
  }
  if (producers.size() > kFewEntries) merge_by(producers, &OperandFact::fact);
}

// The usual answers come without a search.
inline bool Facts::may_hold_constant(int index, const Instr* def) const {
  // The target may read a physical register as a constant.
  if (instr_->operands[index].is_physical() && is_literal(read_operand(*rewriter_, *instr_, index)))
    return true;
  if (def == nullptr) return false;
  constexpr int kMostCopies = 2;
  for (int copies = 0; copies <= kMostCopies && def != nullptr; ++copies) {
    if (!passes_constants(*def)) return false;
    if (def->explicit_count != 2) break;
    const Operand& source = def->operands[1];
    if (is_literal(source)) return true;
    def = source.is_virtual() ? rewriter_->function.only_def(source.reg) : nullptr;
  }
  // One bit is constant wherever more are.
  return constant_of(*rewriter_, *instr_, read_operand(*rewriter_, *instr_, index), 1).has_value();
}

std::optional<uint64_t> Facts::constant_at(int index) const {
  const Operand value = read_operand(*rewriter_, *instr_, index);
  const OperandInfo* info = operand_info(*instr_, index);
  return constant_of(*rewriter_, *instr_, value,
                     read_width(rewriter_->function, value, info == nullptr ? ValueType{} : info->type));
}

void Facts::find(unsigned kind) {
  known_kinds_ |= 1U << kind;
  findings_[kind].clear();
  const OperandMask worth_trying = kind == kind_of(kConstantFact) ? ask(kAnyConstantFact) : kAllOperands;
  const std::span<const OperandInfo> infos = operand_infos(*instr_);
  for (int index = instr_->results; worth_trying != 0 && index < instr_->explicit_count; ++index) {
    const Operand& operand = instr_->operands[index];
    if (kind == kind_of(kNameFact)) {
      if (operand.kind >= Operand::kIntrinsic && operand.kind <= Operand::kFloatPredicate)
        add(kNameFact | name_fact(rewriter_->function.text(operand.name)), index);
    } else if (kind == kind_of(kFieldFact) ? is_field_at(infos, index)
                                           : (worth_trying & operand_bit(index)) != 0) {
      // Most fields hold 0.
      const bool is_zero = operand.is_imm() && operand.value == 0;
      if (const std::optional<uint64_t> constant = is_zero ? 0 : constant_at(index))
        add(kind << kFactKindShift | constant_fact(*constant), index);
    }
  }
  if (findings_[kind].size() > kFewEntries) merge_by(findings_[kind], &OperandFact::fact);
}

bool Facts::may_repeat_a_value() const {
  if (instr_->explicit_count > 2 * kFewEntries) return true;
  const std::span<const OperandInfo> infos = operand_infos(*instr_);
  const std::span<const Operand> operands = instr_->explicit_operands();
  for (size_t index = instr_->results; index < operands.size(); ++index) {
    if (is_field_at(infos, index)) continue;
    // The target may read a physical register as a constant.
    if (operands[index].is_physical()) return true;
    for (size_t earlier = instr_->results; earlier < index; ++earlier) {
      if (operands[earlier].reg == operands[index].reg && operands[earlier].value == operands[index].value &&
          !is_field_at(infos, earlier))
        return true;
    }
  }
  return false;
}

bool Facts::is_unread() const {
  bool has_result = false;
  for (const Operand& operand : instr_->operands) {
    if (!operand.is_def()) continue;
    if (operand.is_virtual() && rewriter_->function.user_count(operand.reg) != 0) return false;
    has_result = true;
  }
  return has_result;
}

}  // namespace remir
