#include "targets/gcn/mc/real_opcodes.h"

#include <llvm/MC/MCInstrInfo.h>

#include "targets/gcn/mc/llvm_amdgpu.h"
#include "targets/mc/machine.h"

namespace remir::gcn {
namespace {

// The columns of MC's table from pseudo to real opcodes.
enum Family : uint8_t { kGfx6, kGfx8, kSdwa8, kSdwa9, kUnpackedD16, kGfx9, kGfx10, kSdwa10 };

constexpr int kNoPseudo = -1;
constexpr int kNotInFamily = 0xffff;

}  // namespace

int generation(const llvm::MCSubtargetInfo& subtarget) {
  if (mc::has_feature(subtarget, "gfx10-insts")) return 10;
  if (mc::has_feature(subtarget, "gfx9-insts")) return 9;
  if (mc::has_feature(subtarget, "gfx8-insts")) return 8;
  return mc::has_feature(subtarget, "ci-insts") ? 7 : 6;
}

RealOpcodes::RealOpcodes(const llvm::MCInstrInfo& instrs, const llvm::MCSubtargetInfo& subtarget)
    : instrs_(instrs) {
  const int number = generation(subtarget);
  if (mc::has_feature(subtarget, "unpacked-d16-vmem")) families_.push_back(kUnpackedD16);
  if (number <= 7) families_.push_back(kGfx6);
  if (number == 8) families_.insert(families_.end(), {kGfx8, kSdwa8});
  if (number == 9) families_.insert(families_.end(), {kGfx9, kGfx8, kSdwa9});
  if (number == 10) families_.insert(families_.end(), {kGfx10, kSdwa10});
}

std::optional<unsigned> RealOpcodes::find(unsigned opcode) const {
  for (const unsigned family : families_) {
    // gfx9 has a second way to write a scalar load's register offset. llc keeps to that of gfx8.
    if (family == kGfx9 && instrs_.getName(opcode).contains("_SGPR") &&
        llvm::AMDGPU::getMCOpcode(opcode, kGfx8) != kNotInFamily)
      continue;
    const int real = llvm::AMDGPU::getMCOpcode(opcode, family);
    if (real == kNoPseudo) return instrs_.get(opcode).isPseudo() ? std::nullopt : std::optional(opcode);
    if (real != kNotInFamily) return real;
  }
  return std::nullopt;
}

}  // namespace remir::gcn
