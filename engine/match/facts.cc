#include "engine/match/facts.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "engine/match/merge.h"
#include "engine/match/operands.h"

namespace remir {
namespace {

bool is_field_at(std::span<const OperandInfo> infos, size_t index) {
  return index < infos.size() && is_field(infos[index]);
}

template <class Visit>
void for_each_operand(const Instr& instr, OperandMask among, Visit visit) {
  constexpr int kLastBit = std::numeric_limits<OperandMask>::digits - 1;
  for (; among != 0 && std::countr_zero(among) < instr.explicit_count; among &= among - 1) {
    const int bit = std::countr_zero(among);
    for (int index = bit, end = bit == kLastBit ? instr.explicit_count : bit + 1; index < end; ++index)
      visit(index);
  }
}

template <class Test>
OperandMask operands_where(const Instr& instr, OperandMask among, Test holds) {
  OperandMask found = 0;
  for_each_operand(instr, among, [&](int index) { found |= holds(index) ? operand_bit(index) : 0; });
  return found;
}

// A longer list is not worth a look for each of its users.
constexpr int kMostOperandsSeen = 16;

bool reads_virtual(const Instr& instr) {
  return instr.info == nullptr || instr.explicit_count > kMostOperandsSeen ||
         std::ranges::any_of(instr.explicit_operands().subspan(instr.info->results), &Operand::is_virtual);
}

bool has_frame_index(const Instr& instr) {
  return instr.explicit_count > kMostOperandsSeen ||
         std::ranges::count(instr.explicit_operands(), Operand::kFrameIndex, &Operand::kind) != 0;
}

}  // namespace

inline void Facts::add(Fact fact, OperandMask operands) {
  std::vector<OperandFact>& found = findings_[kind_of(fact)];
  for (OperandFact& known : std::span(found).first(std::min(found.size(), kFewEntries))) {
    if (known.fact != fact) continue;
    known.operands |= operands;
    return;
  }
  found.emplace_back(fact, operands);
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
    if (def != nullptr && def->info != nullptr) add(kProducerFact | def->info->id, operand_bit(index));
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

void Facts::add_constant(Fact kind, int index) {
  const Operand value = read_operand(*rewriter_, *instr_, index);
  const OperandInfo* info = operand_info(*instr_, index);
  const unsigned bits = read_width(rewriter_->function, value, info == nullptr ? ValueType{} : info->type);
  const std::optional<uint64_t> pattern = constant_of(*rewriter_, *instr_, value, bits);
  if (!pattern) return;
  add(kind | constant_fact(*pattern), operand_bit(index));
  const uint64_t extended = Value::bits(bits, *pattern).as_signed();
  if (extended != *pattern) add(kind | constant_fact(extended), operand_bit(index));
}

// Most fields hold 0.
void Facts::find_fields() {
  const std::span<const OperandInfo> infos = operand_infos(*instr_);
  OperandMask zeros = 0;
  for (int index = instr_->results, end = std::min<int>(infos.size(), instr_->explicit_count); index < end;
       ++index) {
    if (!is_field(infos[index]) && infos[index].owner < 0) continue;
    const Operand& operand = instr_->operands[index];
    if (operand.is_imm() && operand.value == 0) {
      zeros |= operand_bit(index);
    } else {
      add_constant(kFieldFact, index);
    }
  }
  if (zeros != 0) add(kFieldFact | constant_fact(0), zeros);
}

void Facts::find(unsigned kind) {
  known_kinds_ |= 1U << kind;
  findings_[kind].clear();
  if (kind == kind_of(kFieldFact)) {
    find_fields();
  } else if (kind == kind_of(kConstantFact)) {
    for_each_operand(*instr_, ask(kAnyConstantFact), [&](int index) { add_constant(kConstantFact, index); });
  } else {
    for (int index = instr_->results; index < instr_->explicit_count; ++index) {
      const Operand& operand = instr_->operands[index];
      if (operand.kind >= Operand::kIntrinsic && operand.kind <= Operand::kFloatPredicate)
        add(kNameFact | name_fact(rewriter_->function.text(operand.name)), operand_bit(index));
    }
  }
  if (findings_[kind].size() > kFewEntries) merge_by(findings_[kind], &OperandFact::fact);
}

OperandMask Facts::operands_with(Fact fact, OperandMask among) const {
  const auto holds = [&](int index) {
    const Operand& operand = instr_->operands[index];
    if (fact == kPartFact) return operand.subreg != 0;
    if (fact == kVirtualResultFact) return index < instr_->results && operand.is_virtual();
    if (index < instr_->info->results || !operand.is_reg()) return false;
    if (fact == kVirtualFact) return operand.is_virtual();
    // The search for any other producer is left to the rule.
    const Instr* def = operand.is_virtual() ? rewriter_->function.only_def(operand.reg) : nullptr;
    return def == nullptr || (fact == kFromVirtualFact ? reads_virtual(*def) : has_frame_index(*def));
  };
  return operands_where(*instr_, among, holds);
}

OperandMask Facts::with_fitting_constant(OperandMask among) const {
  if (rewriter_->step->options.repairs) return among;
  const auto may_fit = [&](int index) {
    const OperandInfo* info = operand_info(*instr_, index);
    // A narrower source may be read at another width.
    if (info == nullptr || info->kind != OperandKind::kSource || info->type.bits() < 32) return true;
    const unsigned bits = info->type.bits();
    const std::optional<uint64_t> pattern =
        constant_of(*rewriter_, *instr_, read_operand(*rewriter_, *instr_, index), bits);
    return pattern &&
           rewriter_->hooks.may_take_constant(rewriter_->function.subtarget(), *instr_->info, index,
                                              static_cast<int64_t>(Value::bits(bits, *pattern).as_signed()));
  };
  return operands_where(*instr_, among, may_fit);
}

bool Facts::has_attribute(uint32_t attribute) const {
  return std::ranges::any_of(instr_->info->attributes, [&](const Attribute& each) {
    return attribute_fact(each.name.view()) == attribute;
  });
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
