#pragma once

#include <array>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

#include "engine/mir/operand_reader.h"

namespace remir {

// Reads instructions at a scanner's place. Throws InputError.
class InstrReader {
 public:
  InstrReader(Function& function, Scanner& scanner);

  // The instruction is in no block yet. The scanner stops at the line's end or at a bundle's brace.
  Instr& read();
  bool last_names_a_block() const { return operand_reader_.met_block; }
  Reg physical_register() { return operand_reader_.physical_register(); }
  // Counts towards the function's limit.
  void count_operands_read(size_t count);

 private:
  Operand& add_operand() {
    if (count_ == operands_.size()) make_room();
    return operands_[count_++] = {};
  }
  void make_room();
  bool repeat_tail();
  void remember_tail(const Instr& instr);
  void read_results();
  void read_opcode(Instr& instr);
  void read_operands(Instr& instr);
  void read_frame_directive();
  void read_annotation(Instr& instr);
  void read_memory(Instr& instr);
  void describe(Instr& instr, const OpcodeInfo* opcode);

  Function& function_;
  Function::State& state_;
  Scanner& in_;
  OperandReader operand_reader_;
  std::pmr::vector<Operand> operands_;  // the first `count_` are the instruction's
  size_t count_ = 0;
  bool may_be_unsorted_ = false;  // an implicit operand may stand before an explicit one
  // Such as `implicit $mode, implicit $exec` and the newline. A few of these end most lines.
  struct Tail {
    std::string_view text;
    std::span<const Operand> operands;
  };
  std::array<Tail, 16> recent_tails_;
  std::string_view new_tail_;
  size_t tail_start_ = 0;
  std::pmr::vector<MemOperand> memory_;
  std::vector<bool> is_listed_as_opaque_;  // by the opcode's NameId
  size_t operands_read_ = 0;
};

}  // namespace remir
