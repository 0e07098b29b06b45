#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

#include "engine/mir/function.h"
#include "tools/llvm/function_text.h"

namespace remir::plugin {

// The numbers of a target's opcodes, registers and the like. A compile uses few, so each is looked for once.
struct KnownNames {
  llvm::StringMap<unsigned> opcodes, registers, subregisters, classes;
};

// Makes LLVM's instructions and registers from remir's. Its functions throw InputError.
class InstrBuilder {
 public:
  // Gives LLVM's function the model's new virtual registers, and its classes.
  InstrBuilder(const Function& model, FunctionText& text, KnownNames& names);

  // It is in no block yet.
  llvm::MachineInstr* build(const Instr& instr);
  llvm::Register register_of(Reg reg);

 private:
  void adopt(Reg reg);
  llvm::MachineOperand operand_of(const Operand& operand);
  llvm::MachineOperand register_operand(const Operand& operand);
  llvm::MachineOperand symbol_of(const Operand& operand) const;
  llvm::MachineOperand predicate_of(const Operand& operand) const;
  unsigned subregister_of(SubRegId subreg);
  void annotate(llvm::MachineInstr& built, const Instr& instr, const llvm::MachineInstr& origin);

  const Function& model_;
  FunctionText& text_;
  KnownNames& names_;
  llvm::MachineFunction& function_;
  const llvm::TargetRegisterInfo& registers_;
  const llvm::TargetInstrInfo& opcodes_;
  std::vector<llvm::Register> virtuals_;
};

}  // namespace remir::plugin
