#pragma once

#include <cstdint>
#include <string_view>

#include "engine/mir/function_state.h"
#include "engine/mir/scanner.h"

namespace remir {

// Reads operands at a scanner's place, and enters their registers into the function. Throws InputError.
class OperandReader {
 public:
  OperandReader(Function& function, Scanner& scanner);

  // Takes the flags of a register operand that stand here.
  uint16_t register_flags();
  bool at_register() const;
  // `operand` has its flags already.
  void read_register(Operand& operand);
  Reg physical_register();
  // False, with nothing taken, if one of an instruction's annotations stands here instead.
  bool read(Operand& operand);

  // Set when a physical register or a subregister is not in the description.
  bool met_unknown_name = false;

 private:
  Reg virtual_register();
  Reg other_register(uint64_t key);
  Reg add_register();
  SubRegId subregister();
  uint32_t unknown_name(UnknownNames& unknown, std::string_view name);
  void read_class(VirtualRegister& entry);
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
  const Description* description_;
};

}  // namespace remir
