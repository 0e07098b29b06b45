#pragma once

#include <cstdint>

#include "engine/mir/operand.h"

namespace remir {

// A generic register's type: `s32`, `p1`, `<2 x s16>`.
struct LowLevelType {
  NameId text = 0;             // 0 if the register has none
  uint16_t elements = 0;       // 0 if it is no vector
  uint16_t element_bits = 0;   // a pointer's come from the data layout
  int32_t address_space = -1;  // -1 if it is no pointer

  unsigned bits() const { return (elements == 0 ? 1 : elements) * element_bits; }
  bool operator==(const LowLevelType&) const = default;
};

// What may hold a virtual register.
struct RegisterKind {
  ClassId reg_class = kNoClass;
  NameId name = 0;  // the class or bank as MIR spells it; `_` for neither
  LowLevelType type;

  bool operator==(const RegisterKind&) const = default;
};

}  // namespace remir
