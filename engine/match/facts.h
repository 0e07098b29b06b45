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
    is_surveyed_ = false;
    constant_count_ = 0;
  }

  // Whether, for each of `traits`, some operand has it.
  bool has(Traits traits) {
    if (traits == 0) return true;
    survey();
    return (traits & kSurveyed & ~surveyed_traits_) == 0 &&
           ((traits & ~kSurveyed) == 0 || has_others(traits & ~kSurveyed));
  }
  // Those of `among` that have them all.
  OperandMask operands_with(Traits traits, OperandMask among);

  // Calls `visit` with each fact of a kind other than the opcode's, and its operand.
  template <class Visit>
  void for_each(FactKind kind, OperandMask among, Visit visit) {
    if (kind == FactKind::kProducer) {
      survey();
      return for_each_operand(among & produced_, [&](int index) {
        if (producers_[index] != nullptr) visit(producers_[index]->info->id, index);
      });
    }
    for_each_operand(kind == FactKind::kConstant ? operands_with(kAnyConstant, among) : among,
                     [&](int index) {
                       for (const std::optional<uint32_t> fact : facts_of(kind, index)) {
                         if (fact) visit(*fact, index);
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

  template <class Visit>
  void for_each_operand(OperandMask among, Visit visit) const {
    for (const int end = root_->explicit_count; among != 0 && std::countr_zero(among) < end;
         among &= among - 1) {
      const int bit = std::countr_zero(among);
      for (int index = bit; index < (bit == 63 ? end : bit + 1); ++index) visit(index);
    }
  }
  void survey() {
    if (!is_surveyed_) survey_registers();
  }
  void survey_registers();
  bool may_hold_constant(int index, const Instr* def);
  bool has_others(Traits traits);
  bool operand_has(Trait trait, int index);
  bool may_fit(int index);
  bool may_repeat_a_value() const;
  bool is_unread() const;
  std::array<std::optional<uint32_t>, 2> facts_of(FactKind kind, int index);

  Rewriter& rewriter_;
  const Instr* root_ = nullptr;
  bool is_surveyed_ = false;
  Traits surveyed_traits_ = 0;
  std::array<OperandMask, std::popcount(kSurveyed)> surveyed_{};  // by the trait's bit
  OperandMask produced_ = 0;
  std::vector<const Instr*> producers_;  // of the operands in `produced_`
  std::array<Constant, 4> constants_;
  size_t constant_count_ = 0;
};

}  // namespace remir
