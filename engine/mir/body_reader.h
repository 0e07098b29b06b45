#pragma once

#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

// Gives a function whose header has been read its blocks, instructions and registers. Throws InputError.
void read_body(Function& function, std::vector<Diagnostic>& warnings);

}  // namespace remir
