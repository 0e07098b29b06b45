#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/mir/function.h"

namespace remir::r600 {

// The bytes of local memory that the variables named by each function of an IR block take.
std::unordered_map<std::string, uint64_t> local_memory_by_function(const SourceFile& file,
                                                                   std::string_view ir);

// A function's part of `.AMDGPU.config`: pairs of a hardware register and the value that the driver gives it.
std::string program_resources(const Function& function, uint64_t local_bytes);

}  // namespace remir::r600
