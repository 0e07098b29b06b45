#pragma once

#include <optional>
#include <vector>

namespace llvm {
class MCInstrInfo;
class MCSubtargetInfo;
}  // namespace llvm

namespace remir::gcn {

// Maps the opcodes of MIR to those that MC can encode for one CPU.
class RealOpcodes {
 public:
  RealOpcodes(const llvm::MCInstrInfo& instrs, const llvm::MCSubtargetInfo& subtarget);

  // An opcode that is real already is its own. The CPU may still lack the result: see Probe.
  std::optional<unsigned> find(unsigned opcode) const;

 private:
  const llvm::MCInstrInfo& instrs_;
  std::vector<unsigned> families_;  // the most specific first
};

}  // namespace remir::gcn
