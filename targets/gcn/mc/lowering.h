#pragma once

#include <unordered_map>

#include "engine/mir/function.h"
#include "targets/gcn/mc/cpu.h"
#include "targets/gcn/mc/operand_limits.h"
#include "targets/mc/code_writer.h"

namespace llvm {
class MCOperand;
}  // namespace llvm

namespace remir::gcn {

// Turns instructions into `MCInst`s for one CPU, and writes them.
class Lowering {
 public:
  Lowering(const Cpu& cpu, const Description& description, mc::CodeWriter& writer);

  // Throws InputError if it has no encoding.
  void write(const Function& function, const Instr& instr);

 private:
  struct Form {
    const OpcodeInfo* opcode;  // of the machine instruction, which a pseudo only stands for
    unsigned real;
    unsigned operands;  // how many of MIR's are encoded
  };

  const Form& form_of(const Function& function, const Instr& instr);
  llvm::MCOperand lower(const Function& function, const Instr& instr, const Operand& operand);
  llvm::MCOperand lower_symbol(const Function& function, const Instr& instr, const Operand& operand);

  const Cpu& cpu_;
  const Description& description_;
  mc::CodeWriter& writer_;
  OperandLimits limits_;
  std::unordered_map<OpcodeId, Form> forms_;
};

}  // namespace remir::gcn
