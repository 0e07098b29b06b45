#pragma once

#include <vector>

#include "engine/emulate/decoded_function.h"

// The target-independent opcodes that only move bits.
namespace remir {

// False if `instr` is none of them. Throws Undecided.
bool decode_moves(const Instr& instr, const Function& function, Locations& locations,
                  std::vector<Move>& moves);

// What COPY does. `kind` is that of its plain copies.
void add_copy(const Location& to, const Location& from, Move::Kind kind, std::vector<Move>& moves);

}  // namespace remir
