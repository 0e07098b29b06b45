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

}  // namespace AMDGPU
}  // namespace llvm
// NOLINTEND(readability-identifier-naming)
