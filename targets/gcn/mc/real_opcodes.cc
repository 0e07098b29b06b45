#include "targets/gcn/mc/real_opcodes.h"

#include <llvm/MC/MCInstrInfo.h>

#include "targets/gcn/mc/llvm_amdgpu.h"
#include "targets/mc/machine.h"

namespace remir::gcn {
namespace {

// The columns of MC's table from pseudo to real opcodes.
enum Family : uint8_t {
  kGfx6,
  kGfx8,
  kSdwa8,
  kSdwa9,
  kUnpackedD16,
  kGfx9,
  kGfx10,
  kSdwa10,
  kGfx90a,
  kGfx940,
  kGfx11,
  kGfx12,
  kGfx1250
};

constexpr int kNoPseudo = -1;
constexpr int kNotInFamily = 0xffff;

}  // namespace

RealOpcodes::RealOpcodes(const llvm::MCInstrInfo& instrs, const llvm::MCSubtargetInfo& subtarget)
    : instrs_(instrs) {
  const auto has = [&](std::string_view feature) { return mc::has_feature(subtarget, feature); };
  using Families = std::vector<unsigned>;
  families_ = has("gfx1250-insts")  ? Families{kGfx1250, kGfx12}
              : has("gfx12-insts")  ? Families{kGfx12}
              : has("gfx11-insts")  ? Families{kGfx11}
              : has("gfx10-insts")  ? Families{kGfx10, kSdwa10}
              : has("gfx940-insts") ? Families{kGfx940, kGfx90a, kGfx9, kGfx8, kSdwa9}
              : has("gfx90a-insts") ? Families{kGfx90a, kGfx9, kGfx8, kSdwa9}
              : has("gfx9-insts")   ? Families{kGfx9, kGfx8, kSdwa9}
              : has("gfx8-insts")   ? Families{kGfx8, kSdwa8}
                                    : Families{kGfx6};
  if (has("unpacked-d16-vmem")) families_.insert(families_.begin(), kUnpackedD16);
}

std::optional<unsigned> RealOpcodes::find(unsigned opcode) const {
  if (const int clobbering = llvm::AMDGPU::getMFMAEarlyClobberOp(opcode); clobbering >= 0)
    opcode = clobbering;
  for (const unsigned family : families_) {
    // gfx9 has a second way to write a scalar load's register offset. llc keeps to that of gfx8 up to gfx908.
    if (family == kGfx9 && families_[0] == kGfx9 && instrs_.getName(opcode).contains("_SGPR") &&
        llvm::AMDGPU::getMCOpcode(opcode, kGfx8) != kNotInFamily)
      continue;
    const int real = llvm::AMDGPU::getMCOpcode(opcode, family);
    if (real == kNoPseudo) return instrs_.get(opcode).isPseudo() ? std::nullopt : std::optional(opcode);
    if (real != kNotInFamily) return real;
  }
  return std::nullopt;
}

}  // namespace remir::gcn
