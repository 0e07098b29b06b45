#pragma once

#include "engine/emulate/decoded_function.h"

namespace remir {

// Follows each value to its uses. It gives their roles to the words that come from the input, and marks the
// compares that decide the path. Both only guide the search, so they may be inexact.
void find_roles(DecodedFunction& program);

}  // namespace remir
