#pragma once

#include <string_view>
#include <vector>

#include "dsl/ir/program.h"

namespace remir::lint {

// The operands of the pattern that are called `%x` and named nowhere else, as views into the rule's text.
std::vector<std::string_view> unused_values(const Rule& rule);

}  // namespace remir::lint
