#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/mir/function.h"

namespace remir::allocate {

// A 32-bit piece of a tuple is a lane, with a life of its own. A register without such pieces is one lane.
struct LaneSpan {
  uint32_t first = 0;
  uint32_t count = 0;
  bool is_partial = false;  // it covers only some bits of them
};

// Numbers what can be live: the machine's register units, then the lanes of each virtual register.
class Lanes {
 public:
  explicit Lanes(const Function& function);

  uint32_t variable_count() const { return first_variable_.back(); }
  uint32_t count(Reg reg) const { return first_variable_[reg.index() + 1] - first_variable_[reg.index()]; }
  uint32_t variable(Reg reg, uint32_t lane) const { return first_variable_[reg.index()] + lane; }
  bool is_unit(uint32_t variable) const { return variable < first_variable_.front(); }
  Reg owner(uint32_t variable) const;
  LaneSpan span(const Operand& virtual_operand) const;

  // Lane `lane` of a physical register of `count` lanes; 0 if it has no such piece.
  PhysRegId piece(PhysRegId reg, uint32_t lane, uint32_t count) const;
  // How many lanes a physical register has.
  uint32_t count_of_physical(PhysRegId reg) const;

 private:
  const Description& description_;
  std::vector<uint32_t> first_variable_;
};

}  // namespace remir::allocate
