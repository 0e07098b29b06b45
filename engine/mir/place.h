#pragma once

#include <string_view>

#include "engine/mir/function.h"

namespace remir {

// Where the instruction's text spells this name, for a message; or else all of that text.
std::string_view place_of(const Instr& instr, std::string_view name);

}  // namespace remir
