#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/validate/validate.h"

// The checks, each in its own file, and what they report to.
namespace remir {

class Faults {
 public:
  Faults(const Function& function, Scrutiny scrutiny) : function(function), scrutiny(scrutiny) {}

  void add(std::string_view where, std::string message);
  // At that operand, if it is a register or a block.
  void add(const Instr& instr, const Operand& operand, std::string message);

  const Function& function;
  const Scrutiny scrutiny;
  std::vector<Diagnostic> found;
};

void check_control_flow(Faults& faults);
void check_registers(Faults& faults);
void check_generic_operands(Faults& faults, const Instr& instr);

}  // namespace remir
