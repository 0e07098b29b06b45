#pragma once

#include <optional>
#include <string>

#include "engine/mir/function.h"

namespace remir {

// A wait or a distance that the second lacks, on any path, of a kind that the first lacks nowhere. Nothing is
// expected of a first that has yet to be allocated or lowered.
std::optional<std::string> find_missing_wait(const Function& first, const Function& second);

}  // namespace remir
