#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace remir {

// In `glob`, `*` stands for any text.
inline bool is_like(std::string_view opcode, std::string_view glob) {
  return fnmatch(std::string(glob).c_str(), std::string(opcode).c_str(), 0) == 0;
}

}  // namespace remir
