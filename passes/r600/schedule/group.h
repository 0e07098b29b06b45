#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/mir/instr.h"
#include "targets/r600/layout.h"
#include "targets/r600/registers.h"

namespace remir::r600 {

// ALU instructions that issue together: slots x, y, z and w, then the transcendental slot.
class Group {
 public:
  static constexpr int kTransSlot = kChannels;
  static constexpr size_t kMaxLiterals = 4;

  struct Slot {
    Instr* instr = nullptr;
    int bank_swizzle = 0;
  };
  using Slots = std::array<Slot, kChannels + 1>;

  explicit Group(bool has_trans_slot) : has_trans_slot_(has_trans_slot) {}

  // Adds all of them and returns true, if slots, literals, constant reads and read ports allow it. After
  // false the group is of no use, so try on a copy.
  bool add(std::span<Instr* const> instrs);
  // A quick test that rules most additions out.
  bool may_take(const Instr& instr) const;

  const Slots& slots() const { return slots_; }
  const std::vector<Operand>& literals() const { return literals_; }
  // In 64-bit words, which is what a clause counts.
  int size() const;

 private:
  bool assign_slots(std::span<Instr* const> added);
  bool add_literal(const Instr& instr);

  bool has_trans_slot_;
  Slots slots_;
  std::vector<Operand> literals_;
  ConstantReads constants_;
};

}  // namespace remir::r600
