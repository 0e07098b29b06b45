#pragma once

#include <array>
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
  bool at_register() const {
    return *in_.at == '%' || *in_.at == '$' || (*in_.at == '_' && !is_word_letter(in_.at[1]));
  }
  // `operand` has its flags already.
  void read_register(Operand& operand);
  Reg physical_register();
  // False, with nothing taken, if one of an instruction's annotations stands here instead.
  bool read(Operand& operand) { return read_plain(operand) || read_any(operand); }

  // Set when a physical register or a subregister is not in the description.
  bool met_unknown_name = false;
  bool met_block = false;

 private:
  // Most operands are `0,` or `%5,` or the same at a line's end. This takes those, and leaves any other.
  bool read_plain(Operand& operand) {
    const char* start = in_.at;
    if (in_.take("killed %")) {
      operand.flags = Operand::kKilled;
    } else if (!in_.take('%')) {
      if (!is_digit(*start) || start[1] != ',') return false;
      operand.value = *in_.at++ - '0';
      return true;
    }
    const uint32_t number = is_digit(*in_.at) ? in_.small_number() : UINT32_MAX;
    if (number < state_.registers_by_number.size() && (*in_.at == ',' || *in_.at == '\n')) {
      operand.kind = Operand::kRegister;
      operand.reg = state_.registers_by_number[number];
      if (operand.reg.is_virtual()) return true;
    }
    operand.kind = Operand::kImmediate;
    operand.flags = 0;
    in_.at = start;
    return false;
  }
  bool read_any(Operand& operand);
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
  // Saves looking a class up again, by a few bits of its name's hash.
  std::array<RegisterKind, 16> recent_classes_;
};

}  // namespace remir
