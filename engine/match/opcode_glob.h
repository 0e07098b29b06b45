#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace remir {

// In `glob`, `*` stands for any text.
inline bool is_like(std::string_view opcode, std::string_view glob) {
  // Most opcodes fail at an end, which saves the copies.
  return opcode.starts_with(glob.substr(0, glob.find_first_of("*["))) &&
         opcode.ends_with(glob.substr(glob.find_last_of("*]") + 1)) &&
         fnmatch(std::string(glob).c_str(), std::string(opcode).c_str(), 0) == 0;
}

}  // namespace remir
