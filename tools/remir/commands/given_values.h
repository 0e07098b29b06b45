#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "engine/emulate/input.h"

// The values that `remir run` takes from its command line. Each function throws InputError.
namespace remir {

// `12`, `-1`, `0xff`, or for 16, 32 or 64 bits a float such as `1.5`, `-0.0`, `inf` or `nan`.
uint64_t parse_value(std::string_view text, unsigned bits);

// `$vgpr0=1,2,3` or `%x=5`: adds each cell's values.
void add_register_values(std::string_view assignment, const Function& function,
                         std::map<CellKey, std::vector<uint32_t>>& registers);

// `0x100=1,2` or `local:0=5`: words from that address on.
void add_memory_values(std::string_view assignment, Input& input);

// The initializers of the IR block's variables.
void add_variables(std::string_view ir, const Subtarget& subtarget, Input& input);

}  // namespace remir
