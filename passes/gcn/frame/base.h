#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/mir/function.h"

namespace remir::gcn {

// The register that a key of `machineFunctionInfo` names, if it is there.
std::optional<Reg> stated_register(const Function& function, std::string_view key);

// Tail calls aside.
bool makes_calls(const Function& function);

// The locals of a callable function start at a multiple of this, which is found at run time; 0 if the stack
// pointer is aligned well enough.
uint64_t realignment(const Function& function);

}  // namespace remir::gcn
