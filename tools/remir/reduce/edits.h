#pragma once

#include <string>
#include <vector>

#include "engine/base/text.h"

namespace remir::reduce {

using Edits = std::vector<TextEdit>;

inline std::string edited(std::string_view text, const Edits& edits) {
  std::string result;
  apply_edits(text, edits, result);
  return result;
}

}  // namespace remir::reduce
