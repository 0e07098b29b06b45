#pragma once

#include <algorithm>
#include <string_view>

#include "engine/mir/function.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {

// A word that the description gives the opcode, such as its `unit`; empty if it is opaque.
inline std::string_view trait(const Instr& instr, std::string_view name) {
  return instr.info == nullptr ? std::string_view() : word_of(*instr.info, name);
}

inline bool is_known_register(const Description& description, const Operand& operand) {
  return operand.is_physical() && operand.reg.id < description.registers.size();
}

inline bool writes(const Description& description, const Instr& instr, PhysRegId reg) {
  return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
    return operand.is_def() && is_known_register(description, operand) &&
           description.overlap(operand.reg.id, reg);
  });
}

}  // namespace remir::gcn
