#pragma once

#include <string_view>

#include "engine/match/match.h"

// Whether what a matched instruction reads may be read elsewhere. Those that give a bool refuse if not.
namespace remir {

bool refuse_move(Match& m, std::string_view label, std::string_view what, const Instr& obstacle);
bool refuse_fixed(Match& m, const Instr& instr);

// As write_between, but for the lines that go.
const Instr* staying_write_between(Match& m, const Instr& first, const Instr& second, Reg reg);
// Whether `reg` holds at `to` what `from` read in it.
bool read_may_move(Match& m, Reg reg, Instr& from, const Instr& to);
// The same for the lane mask, and for the registers that it reads without an explicit operand.
bool side_reads_are_same(Match& m, Instr& from, const Instr& to);

// For all that the drafts read, and the producers whose work they do.
bool moves_are_safe(Match& m);

}  // namespace remir
