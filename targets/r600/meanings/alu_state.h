#pragma once

#include <array>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "engine/emulate/machine.h"
#include "targets/r600/frame.h"
#include "targets/r600/registers.h"

namespace remir::r600 {

// The operands of ALU instructions: constants, literals, relative registers, and groups that read before
// they write. In a scheduled function it goes by what the hardware sees, not by `sel` and `literal`.
class AluState {
 public:
  AluState(const Function& function, WaveAccess& wave) : function_(function), wave_(wave) {}

  // `run` is the CF_ALU instruction.
  void begin_clause(const Instr& run);
  // Whether the clause left the lane active, if it said.
  std::optional<bool> end_clause();

  // Whether its predicate keeps it from running.
  bool skips(const Instr& instr);
  Value read(const Instr& instr, int operand);
  // Source `operand` of the four slots of a dot product, with their modifiers.
  Value read_across_group(const Instr& instr, int operand);
  void write(const Instr& instr, Value value);
  void finish(const Instr& instr);

  Value read_cell(const Instr& instr, const CellAccess& access);
  void write_cell(const Instr& instr, const CellAccess& access, Value value);
  // The run ends here if the value is undefined.
  uint32_t decided(Value value, std::string_view what);

 private:
  Value read_register(Reg reg) { return wave_.read(Operand::use(reg), 32, 0); }
  Value read_literal(const Instr& instr, int operand);
  Value read_constant(BufferConstant constant);
  Value read_cached(Place place);
  Place resolve(const CellAccess& access);
  std::vector<Operand> named_cells(const Instr& instr, bool defs) const;
  void record_in_slot(const Instr& instr, Value value);

  const Function& function_;
  WaveAccess& wave_;
  const Instr* clause_ = nullptr;
  std::vector<std::pair<Operand, Value>> pending_;
  std::array<std::optional<Value>, kChannels + 1> slots_, previous_;
  std::deque<Value> local_queue_;
  bool pops_queue_ = false;
  std::optional<bool> is_active_;
};

}  // namespace remir::r600
