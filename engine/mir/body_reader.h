#pragma once

#include <optional>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/function.h"

namespace remir {

class LineShapes;

// Gives a function whose header has been read its blocks, instructions and registers. Throws InputError.
void read_body(Function& function, LineShapes& shapes, std::vector<Diagnostic>& warnings);

// Whether control may run off its end.
bool falls_through(const Block& block);
// The message for a function at the end of its file that seems to go on.
std::optional<Diagnostic> suspect_cut_off(const Function& function, Severity severity);

}  // namespace remir
