#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/program.h"

namespace remir::prove {

// The names that a rule can tell apart.
struct Vocabulary {
  explicit Vocabulary(const Rule& rule);

  std::vector<std::string_view> words;  // each that it spells out
  std::string listing;                  // all of them as one text
  bool only_compares_opcodes = true;    // all that it does with `opcode(i)` is to compare it with these
};

}  // namespace remir::prove
