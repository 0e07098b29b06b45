#pragma once

#include <string>
#include <vector>

#include "tools/remir/cost/figures.h"

namespace remir {

// A row for each function; on a terminal, for the largest, with bars.
std::string listing_text(std::vector<FunctionCost> functions, bool is_for_terminal);
Json listing_json(const std::vector<FunctionCost>& functions);

}  // namespace remir
