#pragma once

#include <optional>

#include "engine/match/match.h"

namespace remir {

// What stands for `value` as operand `index` of the draft, whose earlier operands are in place. If nothing
// can, it refuses the rewrite.
std::optional<Bound> to_operand(Match& m, const Draft& draft, int index, const Value& value);

// "src0 of V_ADD_F32_e64".
std::string operand_title(const Instr& instr, int index);

}  // namespace remir
