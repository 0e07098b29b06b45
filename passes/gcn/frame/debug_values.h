#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "engine/mir/function.h"

namespace remir::gcn {

// An object's address: an operand, and the DWARF operations that lead from it to the address.
struct DebugAddress {
  Operand base;
  std::string steps;
};
std::string plus_offset(int64_t bytes);

// Each debug value of an object that `address_of` answers for now shows that address. With $noreg as the
// base, the variable has no place.
void move_debug_values(Function& function,
                       const std::function<std::optional<DebugAddress>(const StackObject&)>& address_of);

}  // namespace remir::gcn
