#pragma once

#include <cstdint>
#include <string_view>

#include "engine/mir/instr.h"
#include "engine/target/target.h"
#include "targets/gcn/tables.h"

// The attributes of the description, as the hooks read them.
namespace remir::gcn {

// Those that the `traits` statement lists. An opaque instruction has none.
inline const Traits& traits_of(const OpcodeInfo& opcode) { return kTraits[opcode.traits]; }
inline const Traits& traits_of(const Instr& instr) {
  return kTraits[instr.info != nullptr ? instr.info->traits : 0];
}
// Those of its opcode even so.
inline const Traits& traits_by_name(const Instr& instr) {
  const OpcodeInfo* opcode = instr.info != nullptr ? instr.info : description().find_opcode(instr.opcode);
  return kTraits[opcode != nullptr ? opcode->traits : 0];
}

// Empty if the opcode lacks it.
inline std::string_view word_of(const OpcodeInfo& opcode, Name attribute) {
  const Attribute* found = find_attribute(opcode.attributes, attribute);
  return found != nullptr ? found->word.view() : std::string_view();
}

// Null if the opcode has none of that name. The instruction is not opaque.
inline const Operand* operand_named(const Instr& instr, Name name) {
  const int index = instr.info->operand_index(name);
  return index >= 0 && index < instr.explicit_count ? &instr.operands[index] : nullptr;
}

// What holds on every CPU that the function may run on.
inline int64_t least_of(const Subtarget& cpus, Name attribute) { return cpus.extremes(attribute).first; }
inline int64_t greatest_of(const Subtarget& cpus, Name attribute) { return cpus.extremes(attribute).second; }

}  // namespace remir::gcn
