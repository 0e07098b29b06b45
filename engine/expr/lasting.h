#pragma once

#include <string_view>

namespace remir {

// A copy of `text` that lasts as long as the program, as the text of a word must.
std::string_view lasting(std::string_view text);

}  // namespace remir
