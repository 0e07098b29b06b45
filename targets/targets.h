#pragma once

#include <span>

#include "engine/target/target.h"

namespace remir {

// The last is `generic`: the opcodes that all share, with no triple and no registers.
std::span<const Target* const> all_targets();

}  // namespace remir
