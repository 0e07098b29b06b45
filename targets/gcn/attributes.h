#pragma once

#include <cstdint>
#include <string_view>

#include "engine/mir/instr.h"
#include "engine/target/target.h"

// The attributes of the description, as the hooks read them.
namespace remir::gcn {

// Empty or 0 if the opcode lacks it.
std::string_view word_of(const OpcodeInfo& opcode, Name attribute);
int64_t number_of(const OpcodeInfo& opcode, Name attribute);

// Those that are asked for at every rewrite, looked up once.
struct Traits {
  enum Constants : uint8_t { kLiteral, kUnsignedLiteral, kVop3Literal, kInline, kAny };
  Constants constants;
  uint8_t constant_bus_limit;  // 0 if it is the CPU's
  bool is_valu, is_sdwa, is_dpp, is_vop3, mixes_precision, scales_a_source, is_pinned, is_conditional;
};
Traits traits_of(const OpcodeInfo& opcode);

// Null if the opcode has none of that name. The instruction is not opaque.
inline const Operand* operand_named(const Instr& instr, Name name) {
  const int index = instr.info->operand_index(name);
  return index >= 0 && index < instr.explicit_count ? &instr.operands[index] : nullptr;
}

struct SourceLimits {
  int64_t constant_bus_limit;
  bool has_inv2pi, has_vop3_literal, has_sdwa_scalar;
};
SourceLimits source_limits_of(const Subtarget& subtarget);

// What holds on every CPU that the function may run on.
int64_t least_of(const Subtarget& subtarget, Name attribute);
int64_t greatest_of(const Subtarget& subtarget, Name attribute);

}  // namespace remir::gcn
