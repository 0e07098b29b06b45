#pragma once

#include <string_view>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// The top-level keys of its YAML that passes have set, beside those that follow from the instructions.
std::vector<std::string_view> changed_keys(const Function& function);

}  // namespace remir
