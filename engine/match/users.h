#pragma once

#include <string>
#include <vector>

#include "engine/match/rewriter.h"

// Who needs what an instruction defines, for virtual and physical registers alike.
namespace remir {

struct Users {
  size_t count = 0;            // without debug instructions
  std::vector<Instr*> instrs;  // empty if `count` is past the limit that was asked for
  bool may_be_more = false;    // the value leaves the block, or the register is reserved

  bool is_none() const { return count == 0 && !may_be_more; }
};

// A `limit` of 0 only counts those of a virtual register.
Users users_of(Rewriter& rewriter, const Instr& def, Reg reg, size_t limit);
// "%5 has 2 users, lines 40 and 52".
std::string describe_users(Rewriter& rewriter, const Instr& def, Reg reg);

bool has_symbol(const Function& function, const Instr& instr);  // before or after it
bool may_raise(const Instr& instr);
bool is_ordered(const Instr& instr);  // volatile or atomic
// Whether it does nothing but define its results.
bool is_removable(const Rewriter& rewriter, const Instr& instr);
// Whether those depend on nothing but its explicit operands and its opcode's implicit ones.
bool is_pure(const Rewriter& rewriter, const Instr& instr);
bool is_dead(Rewriter& rewriter, const Instr& instr);

// Debug instructions that show the value that `def` puts in `result` now show `instead`.
void redirect_debug_users(Rewriter& rewriter, const Instr& def, const Operand& result,
                          const Operand& instead);
// Erases it, and tells its debug users.
void erase_with_debug_users(Rewriter& rewriter, Instr& instr);
// Erases those that are dead, and the producers that this leaves dead. It empties the list.
void erase_dead(Rewriter& rewriter, std::vector<Instr*>& candidates);

}  // namespace remir
