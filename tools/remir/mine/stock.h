#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/remir/mine/tree.h"

// What a found rule may say of its constants. In a text, `{N}` stands for constant N.
namespace remir::mine {

struct Formula {
  std::string text;
  std::function<uint64_t(const Numbers&)> value;
};

struct Condition {
  std::string label, text;
  std::function<bool(const Numbers&)> holds;
};

// Both have the simplest first, and only speak of values of 32 bits.
std::vector<Formula> formulas_for(const Shape& shape);
// Those that hold of this tree.
std::vector<Condition> conditions_of(const Tree& tree);

}  // namespace remir::mine
