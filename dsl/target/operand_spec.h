#pragma once

#include <array>
#include <cstddef>

#include "dsl/target/model.h"
#include "dsl/target/name_pattern.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The properties given to an operand. Each fills a slot, where a later one replaces it.
class OperandSpec {
 public:
  enum Slot : uint8_t {
    kKind,
    kType,
    kResult,
    kTied,
    kClass,
    kBank,
    kNeutral,
    kOwner,
    kNeg,
    kAbs,
    kPartOfValue,
    kUnchecked,
    kHints,
    kSlots
  };

  OperandSpec() = default;
  // `properties` outlive it.
  OperandSpec(const Script& script, Terms properties);

  void override_with(const OperandSpec& other);
  // Null if that was not given.
  const Node* operator[](Slot slot) const { return slots_[slot]; }
  void set(Slot slot, const Node& term) { slots_[slot] = &term; }

  // Whether MC's operand `index` can be this one, ties aside.
  bool admits(const Script& script, const TargetModel& model, const OpcodeModel& opcode, size_t index) const;
  // The opcode's operands are already named.
  void apply(const Script& script, const NameList& registers, OpcodeModel& opcode, size_t index) const;

 private:
  std::array<const Node*, kSlots> slots_{};
};

}  // namespace remir::describe
