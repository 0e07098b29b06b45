#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/match/match.h"

namespace remir {

// A fact of step.h, and the operands of which it is true.
struct OperandFact {
  Fact fact;
  OperandMask operands;
};

// What is true of one instruction, or may be. Each kind is found when it is first asked for.
class Facts {
 public:
  void begin(Rewriter& rewriter, const Instr& instr) {
    rewriter_ = &rewriter;
    instr_ = &instr;
    known_kinds_ = 0;
  }

  // Whether there are so few facts of its kind that each is best asked for by itself.
  static bool is_asked(Fact fact) {
    return kind_of(fact) == kind_of(kAnyConstantFact) || fact == kUnreadFact || fact == kRepeatedFact ||
           fact >= kPropertyFact;
  }
  // For those: 0 if it is false. `previous` is the answer for the edge before.
  OperandMask ask(Fact fact, OperandMask previous = kAllOperands) {
    if (fact == kFittingConstantFact) return with_fitting_constant(previous);
    if (fact >= kAttributeFact) return has_attribute(fact - kAttributeFact) ? previous : 0;
    if (fact >= kVirtualFact)
      return operands_with(fact & ~kOfTheSameOperand,
                           (fact & kOfTheSameOperand) != 0 ? previous : kAllOperands);
    if (fact >= kPropertyFact) return instr_->is(fact - kPropertyFact) ? kAllOperands : 0;
    if (fact == kUnreadFact) return is_unread() ? kAllOperands : 0;
    if (fact == kRepeatedFact) return may_repeat_a_value() ? kAllOperands : 0;
    survey();
    if (fact == kConstantRegisterFact) return constant_registers_;
    if (fact == kAnyConstantFact) return constant_registers_ | literals_;
    const bool holds =
        fact == kTwoConstantsFact ? constant_count_ > 1 : constant_count_ != 0 || has_non_register_;
    return holds ? kAllOperands : 0;
  }
  // For the other kinds but the opcodes. It lasts until the next `begin`.
  std::span<const OperandFact> list(unsigned kind) {
    if (kind == kind_of(kProducerFact)) {
      survey();
    } else if (!is_known(kind)) {
      find(kind);
    }
    return findings_[kind];
  }

 private:
  bool is_known(unsigned kind) const { return (known_kinds_ >> kind & 1) != 0; }
  // One pass over the operands finds their producers, and which of them are constants.
  void survey() {
    if (!is_known(kind_of(kProducerFact))) survey_operands();
  }
  void survey_operands();
  void find(unsigned kind);
  void find_fields();
  void add(Fact fact, OperandMask operands);
  void add_constant(Fact kind, int index);
  OperandMask operands_with(Fact fact, OperandMask among) const;
  OperandMask with_fitting_constant(OperandMask among) const;
  bool has_attribute(uint32_t attribute) const;
  bool is_unread() const;
  bool may_repeat_a_value() const;
  bool may_hold_constant(int index, const Instr* def) const;

  Rewriter* rewriter_ = nullptr;
  const Instr* instr_ = nullptr;
  unsigned known_kinds_ = 0;
  std::array<std::vector<OperandFact>, kFactKinds> findings_;
  OperandMask constant_registers_ = 0;
  OperandMask literals_ = 0;
  unsigned constant_count_ = 0;
  bool has_non_register_ = false;
};

}  // namespace remir
