#pragma once

#include <llvm/MC/MCRegister.h>

#include <cstdint>

// Look-ups in MC's AMDGPU tables. LLVM installs their library but not their header; a changed signature fails
// to link.
// NOLINTBEGIN(readability-identifier-naming)
namespace llvm {
class MCSubtargetInfo;

namespace AMDGPU {

// -1 if `opcode` is no pseudo, and 0xffff if it has no form in that family of encodings.
int getMCOpcode(uint16_t opcode, unsigned family);
// `$flat_scr` and the trap registers have another number on each generation.
MCRegister getMCReg(MCRegister reg, const MCSubtargetInfo& subtarget);

// Whether the encoder writes the constant into the source field itself, with no literal.
bool isInlinableLiteral64(int64_t bits, bool has_inverse_2pi);
bool isInlinableLiteral32(int32_t bits, bool has_inverse_2pi);
bool isInlinableLiteralFP16(int16_t bits, bool has_inverse_2pi);
bool isInlinableLiteralV2F16(uint32_t bits);
bool isInlinableLiteralV2I16(uint32_t bits);

}  // namespace AMDGPU
}  // namespace llvm
// NOLINTEND(readability-identifier-naming)
