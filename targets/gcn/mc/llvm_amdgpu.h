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
// The form with an early clobber, which stands for the encoding of a matrix opcode that has none.
int getMFMAEarlyClobberOp(uint16_t opcode);
// `$flat_scr` and the trap registers have another number on each generation.
MCRegister getMCReg(MCRegister reg, const MCSubtargetInfo& subtarget);

// The same number for all operands of one name. One that has no name gets the number after the last.
enum class OpName : uint8_t {};
OpName getOperandIdxName(uint16_t opcode, int16_t index);

// Each is -1 or 0xffff if there is no such form.
int getVOPe32(uint16_t opcode);
int getVOPe64(uint16_t opcode);
int getSDWAOp(uint16_t opcode);
int getDPPOp32(uint16_t opcode);
int getDPPOp64(uint16_t opcode);
int getCommuteRev(uint16_t opcode);
int getCommuteOrig(uint16_t opcode);
int getFlatScratchInstSTfromSS(uint16_t opcode);
int getFlatScratchInstSVfromSS(uint16_t opcode);
int getFlatScratchInstSSfromSV(uint16_t opcode);
int getFlatScratchInstSVfromSVS(uint16_t opcode);

// What an access to a 16-bit register stands for, by the half that it is.
struct True16D16Info {
  int opcode, high, low;
};
const True16D16Info* getT16D16Helper(unsigned opcode);

}  // namespace AMDGPU
}  // namespace llvm
// NOLINTEND(readability-identifier-naming)
