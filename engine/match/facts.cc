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
  return instr.explicit_count > kMostOperandsSeen ||
         std::ranges::count(instr.explicit_operands(), Operand::kFrameIndex, &Operand::kind) != 0;
}

}  // namespace

void Facts::survey_registers() {
  const Function& function = rewriter_.function;
  const Operand* const operands = root_->operands.data();
  const int end = root_->explicit_count;
  if (std::cmp_less(producers_.size(), end)) producers_.resize(2 * end);
  OperandMask registers = 0, virtuals = 0, parts = 0, constants = 0, produced = 0;
  for (int index = 0; index < end; ++index) {
    const Operand& operand = operands[index];
    producers_[index] = nullptr;
    if (operand.subreg != 0) parts |= operand_bit(index);
    if (!operand.is_reg() || index < root_->info->results) continue;
    const OperandMask bit = operand_bit(index);
    registers |= bit;
    if (operand.reg.is_virtual()) virtuals |= bit;
    if (index < root_->results) continue;
    // Whether the definition comes first is left to the rule.
    const Instr* def = operand.reg.is_virtual() ? function.only_def(operand.reg) : nullptr;
    if (def == nullptr) def = definition_of(rewriter_, *root_, operand.reg);
    if (def != nullptr && def->info != nullptr) producers_[index] = def, produced |= bit;
    const bool may_be_constant = operand.reg.is_physical() || (def != nullptr && passes_constants(*def));
    if (may_be_constant && may_hold_constant(index, def)) constants |= bit;
  }
  is_surveyed_ = true;
  produced_ = produced;
  surveyed_ = {registers, virtuals, parts, constants};
  surveyed_traits_ = (registers != 0 ? kRegisterUse : 0) | (virtuals != 0 ? kVirtualUse : 0) |
                     (parts != 0 ? kPart : 0) | (constants != 0 ? kConstantRegister : 0);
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
  // Most fields hold 0.
  if (operand.is_imm() && operand.value == 0) return {constant_fact(0)};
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

bool Facts::operand_has(Trait trait, int index) {
  const Operand& operand = root_->operands[index];
  const bool holds_constant =
      (surveyed_[std::countr_zero<Traits>(kConstantRegister)] & operand_bit(index)) != 0;
  switch (trait) {
    case kFloatUse:
      return operand_info(*root_, index) != nullptr &&
             operand_info(*root_, index)->type.kind == ValueType::kFloat;
    case kAnyConstant: return holds_constant || (is_literal(operand) && !is_field_at(*root_, index));
    case kConstantOrField: return holds_constant || !operand.is_reg();
    case kFittingConstant: return may_fit(index);
    default: break;
  }
  if (index < root_->info->results || !operand.is_reg()) return false;
  // The search for any other producer is left to the rule.
  const Instr* def = operand.is_virtual() ? rewriter_.function.only_def(operand.reg) : nullptr;
  return def == nullptr || (trait == kFromVirtual ? reads_virtual(*def) : has_frame_index(*def));
}

OperandMask Facts::operands_with(Traits traits, OperandMask among) {
  if (traits != 0) survey();
  for (; traits != 0 && among != 0; traits &= traits - 1) {
    const auto trait = static_cast<Trait>(traits & -traits);
    if ((trait & kSurveyed) != 0) {
      among &= surveyed_[std::countr_zero(traits)];
      continue;
    }
    for_each_operand(std::exchange(among, 0),
                     [&](int index) { among |= operand_has(trait, index) ? operand_bit(index) : 0; });
  }
  return among;
}

bool Facts::has_others(Traits traits) {
  for (; traits != 0; traits &= traits - 1) {
    const Traits trait = traits & -traits;
    const bool holds =
        trait == kUnread     ? is_unread()
        : trait == kRepeated ? may_repeat_a_value()
        : trait == kVirtualResult
            ? root_->results > 1 || (root_->results == 1 && root_->operands[0].is_virtual())
        : trait == kTwoConstants
            ? root_->explicit_count > 63 || std::popcount(operands_with(kAnyConstant, kAllOperands)) > 1
            : operands_with(trait, kAllOperands) != 0;
    if (!holds) return false;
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
