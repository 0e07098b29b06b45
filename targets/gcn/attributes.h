#pragma once

#include <cstdint>
#include <string_view>

#include "engine/target/target.h"

// The attributes of the description, as the hooks read them.
namespace remir::gcn {

// Empty or 0 if the opcode lacks it.
std::string_view word_of(const OpcodeInfo& opcode, std::string_view attribute);
int64_t number_of(const OpcodeInfo& opcode, std::string_view attribute);

// What holds on every CPU that the function may run on.
int64_t least_of(const Subtarget& subtarget, std::string_view attribute);
int64_t greatest_of(const Subtarget& subtarget, std::string_view attribute);

}  // namespace remir::gcn
