#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/match/registry.h"

namespace remir {

// May run on several functions at once. Throws InputError if the function cannot be done; the caller then
// discards the changes.
void run_pass(const Pass& pass, Function& function, PassRun& run);

// With those of the passes that they run, each once.
std::vector<std::string_view> rule_names(std::span<const Pass* const> passes, const Registry& registry);

}  // namespace remir
