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

struct Base {
  Reg reg;           // none in a kernel, whose frame is at 0, and if no frame index is used
  int64_t bias = 0;  // the bytes from there to the frame
};
// Throws InputError if the frame has none.
Base find_base(const Function& function);

}  // namespace remir::gcn
