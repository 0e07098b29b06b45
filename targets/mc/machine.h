#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace llvm {
class MCAsmInfo;
class MCCodeEmitter;
class MCContext;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
class MCTargetOptions;
class SourceMgr;
class Target;
class Triple;
}  // namespace llvm

namespace remir::mc {

// LLVM MC, set up for an `amdgcn` or `r600` triple. It is for one thread.
class Machine {
 public:
  Machine(std::string_view triple, std::string_view cpu, std::string_view features = {});
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine();

  const llvm::Target& target() const;
  const llvm::Triple& triple() const;
  const llvm::MCTargetOptions& options() const;
  const llvm::MCAsmInfo& asm_info() const;
  const llvm::MCInstrInfo& instrs() const;
  const llvm::MCRegisterInfo& registers() const;
  const llvm::MCCodeEmitter& emitter() const;
  llvm::MCContext& context() const;
  llvm::SourceMgr& sources() const;

  // The one it was made for.
  const llvm::MCSubtargetInfo& subtarget() const;
  // Another of the same triple, which lives as long as the machine. Features that MC lacks are left out.
  const llvm::MCSubtargetInfo& subtarget(std::string_view cpu, std::string_view features);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Whether the subtarget has the feature that `-mattr` calls `name`.
bool has_feature(const llvm::MCSubtargetInfo& subtarget, std::string_view name);

// The `EF_AMDGPU_MACH` part of an object's flags.
uint32_t elf_processor(std::string_view cpu);

}  // namespace remir::mc
