#pragma once

#include <memory_resource>
#include <vector>

#include "engine/mir/operand_reader.h"

namespace remir {

// Reads instructions at a scanner's place. Throws InputError.
class InstrReader {
 public:
  InstrReader(Function& function, Scanner& scanner);

  // The instruction is in no block yet. The scanner stops at the line's end or at a bundle's brace.
  Instr& read();
  Reg physical_register() { return operand_reader_.physical_register(); }
  // Counts towards the function's limit.
  void count_operands_read(size_t count);

 private:
  Operand& add_operand();
  void read_results();
  void read_opcode(Instr& instr);
  void read_operands(Instr& instr);
  void read_frame_directive();
  void read_annotation(Instr& instr);
  void read_memory(Instr& instr);
  void describe(Instr& instr);

  Function& function_;
  Function::State& state_;
  Scanner& in_;
  OperandReader operand_reader_;
  std::pmr::vector<Operand> operands_;
  std::pmr::vector<MemOperand> memory_;
  std::vector<bool> is_listed_as_opaque_;  // by the opcode's NameId
  size_t operands_read_ = 0;
};

}  // namespace remir
