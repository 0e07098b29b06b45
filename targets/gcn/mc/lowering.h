#pragma once

#include <unordered_map>

#include "engine/mir/function.h"
#include "targets/gcn/mc/real_opcodes.h"
#include "targets/mc/code_writer.h"
#include "targets/mc/machine.h"

namespace llvm {
class MCOperand;
}  // namespace llvm

namespace remir::gcn {

// Turns instructions into `MCInst`s for one CPU at one wave size, and writes them.
class Lowering {
 public:
  Lowering(const mc::Machine& machine, const llvm::MCSubtargetInfo& subtarget, mc::CodeWriter& writer)
      : machine_(machine), subtarget_(subtarget), reals_(machine.instrs(), subtarget), writer_(writer) {}

  // Throws InputError if it has no encoding.
  void write(const Function& function, const Instr& instr);

 private:
  struct Form {
    const OpcodeInfo* opcode;  // of the machine instruction, which a pseudo only stands for
    unsigned real;
  };

  const Form& form_of(const Function& function, const Instr& instr, const Operand* half);
  llvm::MCOperand lower(const Function& function, const Instr& instr, const Operand& operand,
                        const OperandInfo& info);
  llvm::MCOperand lower_symbol(const Function& function, const Instr& instr, const Operand& operand);

  const mc::Machine& machine_;
  const llvm::MCSubtargetInfo& subtarget_;
  RealOpcodes reals_;
  mc::CodeWriter& writer_;
  std::unordered_map<OpcodeId, Form> forms_;
};

}  // namespace remir::gcn
