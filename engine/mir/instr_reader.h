#pragma once

#include <unordered_set>

#include "engine/mir/function_state.h"
#include "engine/mir/line_shapes.h"
#include "engine/mir/scanner.h"

namespace remir {

// Reads instructions at a scanner's place, and enters their registers into the function. Throws InputError.
class InstrReader {
 public:
  InstrReader(Function& function, Scanner& scanner, LineShapes& shapes)
      : function_(function), state_(function.state()), in_(scanner), shapes_(shapes) {}

  // The instruction is in no block yet. The scanner stops at the line's end or at a bundle's brace.
  Instr& read();
  bool last_names_a_block() const { return met_block_; }
  Reg physical_register();
  // Counts towards the function's limit.
  void count_operands_read(size_t count);

 private:
  using Item = LineShapes::Item;

  Instr* repeat(const LineShapes::Shape& shape);
  Instr& read_in_full();
  Operand& add_operand();
  void note_item(const char* start, Item::Role role);
  void read_results();
  void read_opcode(Instr& instr);
  void read_operands(Instr& instr);
  void read_frame_directive();
  void read_annotation(Instr& instr);
  void read_rest(Instr& instr);
  void describe(Instr& instr, const OpcodeInfo* opcode);

  // In operand_reader.cc.
  bool read_assembly_flags();
  // False, with nothing taken, if one of an instruction's annotations stands here instead.
  bool read_operand(Operand& operand);
  uint16_t register_flags();
  bool at_register() const {
    return *in_.at == '%' || *in_.at == '$' || (*in_.at == '_' && !is_word_letter(in_.at[1]));
  }
  void read_register(Operand& operand, uint16_t flags);
  // The number after a `%` that is spelled with this class, or with none. False if the register has another.
  [[gnu::always_inline]] bool read_number(Operand& operand, ClassId reg_class);
  [[gnu::always_inline]] Reg numbered_register();
  Reg named_register();
  Reg add_register();
  SubRegId subregister();
  uint32_t unknown_name(UnknownNames& unknown, std::string_view name);
  void read_tie_or_type(Operand& operand);
  void read_immediate(Operand& operand);
  bool read_reference(Operand& operand);
  bool read_keyword(Operand& operand);
  void read_call_form(Operand& operand, std::string_view word);
  void read_typed_constant(Operand& operand, std::string_view type);
  void set_named(Operand& operand, Operand::Kind kind, const char* start);

  Function& function_;
  Function::State& state_;
  Scanner& in_;
  LineShapes& shapes_;
  const Description* description_ = state_.subtarget.target == nullptr ? nullptr : &function_.description();
  std::array<RegisterKind, 8> recent_classes_;  // by a few bits of the name's hash
  std::pmr::unordered_set<std::string_view> opaque_opcodes_{&state_.arena};
  size_t operands_read_ = 0;

  // Of the instruction at hand.
  std::pmr::vector<Operand> operands_{&state_.arena};
  std::pmr::vector<Item> items_{&state_.arena};
  std::pmr::vector<MemOperand> memory_{&state_.arena};
  std::string_view annotations_;
  bool met_unknown_name_ = false;  // a physical register or a subregister that the description lacks
  bool met_block_ = false;
};

}  // namespace remir
