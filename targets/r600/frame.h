#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/mir/function.h"
#include "targets/r600/registers.h"

// Private memory is no memory: dword N of it is a cell, the register `$tN_x`.
namespace remir::r600 {

// `$t0` and `$t1` hold the work item's and the work group's ids.
inline constexpr int kFirstCell = 2;

// The byte address of a stack object; empty if there is no such object.
std::optional<int64_t> frame_address(const Function& function, int64_t frame_index);
// One past the last cell of the stack; kFirstCell if there is no stack.
int64_t frame_end(const Function& function);
// One past the last cell that an indirect access may reach: any register, if there is no stack to say.
int indirect_end(const Function& function);

// An `R600_RegisterLoad`, an `R600_RegisterStore`, or an instruction that is relative to `$ar_x`.
struct CellAccess {
  Place base;
  bool is_write = false;
  const Operand* address = nullptr;  // what is added to the base's index; null for a direct access
};
std::optional<CellAccess> cell_access(const Instr& instr);
// Whether its cells are virtual registers, listed from kFirstCell on as its implicit operands.
bool names_its_cells(const Instr& instr);
// Appends the general registers that it may write or read as cells, which its operands do not show.
void add_cell_effects(const Function& function, const Instr& instr, std::vector<Reg>& defs,
                      std::vector<Reg>& uses);

}  // namespace remir::r600
