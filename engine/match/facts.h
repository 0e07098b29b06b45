#pragma once

#include <array>
#include <bit>
#include <optional>
#include <vector>

#include "engine/match/decision_tree.h"
#include "engine/match/operands.h"

namespace remir {

// Bit i is about operand i, and the last bit also about all later ones.
using OperandMask = uint64_t;
inline constexpr OperandMask kAllOperands = ~OperandMask{0};
constexpr OperandMask operand_bit(int index) { return OperandMask{1} << std::min(index, 63); }

// What is true of one root, or may be: found when it is first asked for, and shared by the tree and all
// rules.
class Facts {
 public:
  explicit Facts(Rewriter& rewriter) : rewriter_(rewriter) {}

  void begin(const Instr& root) {
    root_ = &root;
    held_ = lacked_ = 0;
    constant_count_ = 0;
  }

  // Whether, for each of `traits`, some operand has it.
  [[gnu::always_inline]] bool has(Traits traits) {
    return (traits & lacked_) == 0 && ((traits & ~held_) == 0 || find(traits));
  }
  // Those of `among` that have them all. `has` has held for them, but for kFittingConstant.
  [[gnu::always_inline]] OperandMask operands_with(Traits traits, OperandMask among) {
    for (Traits left = traits & ~kFittingConstant; left != 0; left &= left - 1)
      among &= operands_[std::countr_zero(left)];
    return (traits & kFittingConstant) != 0 && among != 0 ? fitting(among) : among;
  }

  // False if `for_each` would surely find none.
  bool may_have(FactKind kind, uint64_t filter) {
    survey();
    return kind == FactKind::kProducer ? (filter & producer_filter_) != 0
                                       : kind != FactKind::kConstant || (held_ & kAnyConstant) != 0;
  }
  // Calls `visit` with each fact of a kind other than the opcode's that has its bit `fact % 64` in `filter`,
  // and with operands that have it.
  template <class Visit>
  void for_each(FactKind kind, uint64_t filter, OperandMask among, Visit visit) {
    const auto offer = [&](uint32_t fact, OperandMask operands) {
      if ((filter >> fact % 64 & 1) != 0) visit(fact, operands);
    };
    survey();
    if (kind == FactKind::kProducer) {
      return for_each_operand(among & produced_, [&](int index) {
        if (producers_[index] != nullptr) offer(producers_[index]->info->id, operand_bit(index));
      });
    }
    const Trait trait = kind == FactKind::kConstant ? kAnyConstant : kConstantOrField;
    for_each_operand(has(trait) ? operands_with(trait, among) : 0, [&](int index) {
      // Most fields hold 0.
      if (root_->operands[index].is_imm() && root_->operands[index].value == 0)
        return offer(constant_fact(0), operand_bit(index));
      for (const std::optional<uint32_t> fact : facts_of(kind, index)) {
        if (fact) offer(*fact, operand_bit(index));
      }
    });
  }

  // As `constant_of`, for an operand that the root reads.
  std::optional<uint64_t> constant(const Operand& operand, unsigned bits, std::vector<Instr*>* passed);

 private:
  struct Constant {
    Reg reg;
    SubRegId subreg;
    uint16_t bits;
    std::optional<uint64_t> pattern;
  };

  // `among` has no bit past the last operand.
  template <class Visit>
  void for_each_operand(OperandMask among, Visit visit) const {
    for (int beyond = 0; among != 0;) {
      const int index = std::countr_zero(among) + beyond;
      index < 63 || index + 1 >= root_->explicit_count ? void(among &= among - 1) : void(++beyond);
      visit(index);
    }
  }
  void survey() {
    if ((held_ | lacked_) == 0) survey_operands();
  }
  void survey_operands();
  [[gnu::noinline]] bool find(Traits traits);
  OperandMask operands_having(Trait trait);
  OperandMask fitting(OperandMask among);
  [[gnu::noinline]] bool may_hold_constant(int index, const Instr* def);
  bool may_fit(int index);
  bool may_repeat_a_value() const;
  bool is_unread() const;
  std::array<std::optional<uint32_t>, 2> facts_of(FactKind kind, int index);

  Rewriter& rewriter_;
  const Instr* root_ = nullptr;
  Traits held_ = 0, lacked_ = 0;            // the rest has not been asked for
  std::array<OperandMask, 16> operands_{};  // by the bit of such a trait
  OperandMask produced_ = 0;
  uint64_t producer_filter_ = 0;
  std::vector<const Instr*> producers_;  // of the operands in `produced_`
  std::array<Constant, 4> constants_;
  size_t constant_count_ = 0;
};

}  // namespace remir
