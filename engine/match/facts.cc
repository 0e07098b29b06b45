#include "engine/match/facts.h"

#include <algorithm>
#include <utility>

namespace remir {
namespace {

// A longer list is not worth a look for each of its users.
constexpr int kMostOperandsSeen = 16;

bool is_field_at(const Instr& instr, size_t index) {
  const OperandInfo* info = operand_info(instr, index);
  return info != nullptr && is_field(*info);
}

bool reads_virtual(const Instr& instr) {
  return instr.info == nullptr || instr.explicit_count > kMostOperandsSeen ||
         std::ranges::any_of(instr.explicit_operands().subspan(instr.info->results), &Operand::is_virtual);
}

bool has_frame_index(const Instr& instr) {
  const auto is_it = [](const Operand& operand) { return operand.kind == Operand::kFrameIndex; };
  return instr.explicit_count > kMostOperandsSeen || std::ranges::any_of(instr.explicit_operands(), is_it);
}

}  // namespace

void Facts::survey_operands() {
  const Function& function = rewriter_.function;
  const Instr& root = *root_;
  const int end = root.explicit_count;
  if (std::cmp_less(producers_.size(), end)) producers_.resize(std::max(2 * end, kMostOperandsSeen));
  const Operand* const operands = root.operands.data();
  OperandMask registers = 0, literals = 0, parts = 0, bit = 1;
  const std::span<const OperandInfo> infos = operand_infos(root);
  for (size_t index = 0; std::cmp_less(index, end); ++index, bit += bit & ~operand_bit(63)) {
    const Operand& operand = operands[index];
    if (operand.is_imm() && index < infos.size() && is_field(infos[index])) continue;
    if (operand.subreg != 0) parts |= bit;
    (operand.is_reg() ? registers : literals) |= operand.is_reg() || is_literal(operand) ? bit : 0;
  }
  registers &= ~(operand_bit(root.info->results) - 1);
  OperandMask virtuals = 0, constants = 0;
  produced_ = producer_filter_ = 0;
  for_each_operand(registers, [&](int index) {
    const Reg reg = operands[index].reg;
    const OperandMask own = operand_bit(index);
    if (reg.is_virtual()) virtuals |= own;
    producers_[index] = nullptr;
    if (index < root.results) return;
    // Whether the definition comes first is left to the rule.
    const Instr* def = reg.is_virtual() ? function.only_def(reg) : nullptr;
    if (def == nullptr) def = definition_of(rewriter_, root, reg);
    if (def != nullptr && def->info != nullptr) {
      producers_[index] = def;
      produced_ |= own;
      producer_filter_ |= uint64_t{1} << def->info->id % 64;
    }
    if ((reg.is_physical() || (def != nullptr && passes_constants(*def))) && may_hold_constant(index, def))
      constants |= own;
  });
  literals |= constants;
  const bool is_virtual_result = root.results == 1 && root.operands[0].is_virtual();
  const std::array masks{registers,
                         virtuals,
                         parts,
                         constants,
                         literals,
                         root.results > 1 || is_virtual_result ? kAllOperands : 0,
                         end > 63 || (literals & (literals - 1)) != 0 ? kAllOperands : 0};
  Traits held = 0;
#pragma clang loop unroll(full)
  for (size_t bit = 0; bit < masks.size(); ++bit) held |= ((operands_[bit] = masks[bit]) != 0 ? 1 : 0) << bit;
  held_ = held;
  lacked_ = (kSurveyed & ~held) |
            (is_virtual_result && function.user_count(root.operands[0].reg) != 0 ? kUnread : 0);
}

// The usual answers come without a search.
bool Facts::may_hold_constant(int index, const Instr* def) {
  // The target may read a physical register as a constant.
  if (root_->operands[index].is_physical() && is_literal(read_operand(rewriter_, *root_, index))) return true;
  if (def == nullptr) return false;
  constexpr int kMostCopies = 2;
  for (int copies = 0; copies <= kMostCopies && def != nullptr; ++copies) {
    if (!passes_constants(*def)) return false;
    if (def->explicit_count != 2) break;
    const Operand& source = def->operands[1];
    if (is_literal(source)) return true;
    def = source.is_virtual() ? rewriter_.function.only_def(source.reg) : nullptr;
  }
  // One bit is constant wherever more are.
  return constant_of(rewriter_, *root_, read_operand(rewriter_, *root_, index), 1).has_value();
}

std::optional<uint64_t> Facts::constant(const Operand& operand, unsigned bits, std::vector<Instr*>* passed) {
  if (!operand.is_virtual() || operand.has(Operand::kUndef))
    return constant_of(rewriter_, *root_, operand, bits, passed);
  for (const Constant& known : std::span(constants_).first(constant_count_)) {
    if (known.reg == operand.reg && known.subreg == operand.subreg && known.bits == bits)
      return known.pattern;
  }
  std::vector<Instr*> makers;
  const std::optional<uint64_t> pattern = constant_of(rewriter_, *root_, operand, bits, &makers);
  if (makers.empty() && constant_count_ < constants_.size())
    constants_[constant_count_++] = {operand.reg, operand.subreg, static_cast<uint16_t>(bits), pattern};
  if (passed != nullptr && !makers.empty()) passed->insert(passed->end(), makers.begin(), makers.end());
  return pattern;
}

std::array<std::optional<uint32_t>, 2> Facts::facts_of(FactKind kind, int index) {
  const Operand& operand = root_->operands[index];
  if (kind == FactKind::kName) {
    if (operand.kind < Operand::kIntrinsic || operand.kind > Operand::kFloatPredicate) return {};
    return {name_fact(rewriter_.function.text(operand.name))};
  }
  const OperandInfo* info = operand_info(*root_, index);
  if (kind == FactKind::kField && (info == nullptr || (!is_field(*info) && info->owner < 0))) return {};
  const Operand value = read_operand(rewriter_, *root_, index);
  const unsigned bits = read_width(rewriter_.function, value, info == nullptr ? ValueType{} : info->type);
  const std::optional<uint64_t> pattern = constant(value, bits, nullptr);
  if (!pattern) return {};
  const uint64_t extended = Value::bits(bits, *pattern).as_signed();
  return {constant_fact(*pattern),
          extended == *pattern ? std::nullopt : std::optional(constant_fact(extended))};
}

bool Facts::may_fit(int index) {
  const OperandInfo* info = operand_info(*root_, index);
  // A narrower source may be read at another width.
  if (rewriter_.step->options.repairs || info == nullptr || info->kind != OperandKind::kSource ||
      info->type.bits() < 32)
    return true;
  const unsigned bits = info->type.bits();
  const std::optional<uint64_t> pattern = constant(read_operand(rewriter_, *root_, index), bits, nullptr);
  return pattern &&
         rewriter_.hooks.may_take_constant(rewriter_.function.subtarget(), *root_->info, index,
                                           static_cast<int64_t>(Value::bits(bits, *pattern).as_signed()));
}

OperandMask Facts::fitting(OperandMask among) {
  OperandMask found = 0;
  const int end = root_->explicit_count;
  for_each_operand(end > 63 ? among : among & (operand_bit(end) - 1),
                   [&](int index) { found |= may_fit(index) ? operand_bit(index) : 0; });
  return found;
}

OperandMask Facts::operands_having(Trait trait) {
  if (trait == kUnread) return is_unread() ? kAllOperands : 0;
  if (trait == kRepeated) return may_repeat_a_value() ? kAllOperands : 0;
  if (trait == kFittingConstant) return fitting(kAllOperands);
  OperandMask found = 0;
  if (trait == kConstantOrField) {
    for (int index = 0; index < root_->explicit_count; ++index)
      found |= root_->operands[index].is_reg() ? 0 : operand_bit(index);
    return found | operands_with(kConstantRegister, kAllOperands);
  }
  if (trait == kFloatUse) {
    int index = 0;
    for (const OperandInfo& info : operand_infos(*root_))
      found |= info.type.kind == ValueType::kFloat ? operand_bit(index) : 0, ++index;
    return found;
  }
  for_each_operand(operands_with(kRegisterUse, kAllOperands), [&](int index) {
    const Operand& operand = root_->operands[index];
    // The search for any other producer is left to the rule.
    const Instr* def = operand.is_virtual() ? rewriter_.function.only_def(operand.reg) : nullptr;
    if (def == nullptr || (trait == kFromVirtual ? reads_virtual(*def) : has_frame_index(*def)))
      found |= operand_bit(index);
  });
  return found;
}

bool Facts::find(Traits traits) {
  survey();
  if ((traits & lacked_) != 0) return false;
  for (Traits left = traits & ~held_; left != 0; left &= left - 1) {
    const auto trait = static_cast<Trait>(left & -left);
    const OperandMask found = operands_[std::countr_zero(left)] = operands_having(trait);
    if (found == 0) return lacked_ |= trait, false;
    held_ |= trait;
  }
  return true;
}

bool Facts::may_repeat_a_value() const {
  if (root_->explicit_count > kMostOperandsSeen) return true;
  const std::span<const Operand> operands = root_->explicit_operands();
  for (size_t index = root_->results; index < operands.size(); ++index) {
    if (!operands[index].is_reg() && is_field_at(*root_, index)) continue;
    // The target may read a physical register as a constant.
    if (operands[index].is_physical()) return true;
    for (size_t earlier = root_->results; earlier < index; ++earlier) {
      if (operands[earlier].reg == operands[index].reg && operands[earlier].value == operands[index].value &&
          !is_field_at(*root_, earlier))
        return true;
    }
  }
  return false;
}

bool Facts::is_unread() const {
  bool has_result = false;
  for (const Operand& operand : root_->operands) {
    if (!operand.is_def()) continue;
    if (operand.is_virtual() && rewriter_.function.user_count(operand.reg) != 0) return false;
    has_result = true;
  }
  return has_result;
}

}  // namespace remir
