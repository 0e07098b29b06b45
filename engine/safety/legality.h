#pragma once

#include <optional>
#include <span>

#include "engine/match/draft.h"
#include "engine/match/rewriter.h"

namespace remir {

// Why `instr` cannot stand on this CPU, if it cannot. The classes of its virtual registers are narrowed where
// that suffices. With `slots`, what the tables say of an operand by itself is only checked for the new ones.
// The reason is only written if `explains`.
std::optional<Illegal> find_illegal(Rewriter& rewriter, const Instr& instr,
                                    std::span<const Draft::Slot> slots, bool explains);
// The same check, as the encoder asks it. `instr` is a machine instruction without virtual registers.
std::optional<Illegal> find_unencodable(const Function& function, const Instr& instr);

}  // namespace remir
