#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/remir/cost/figures.h"
#include "tools/remir/io/console.h"

namespace remir {

struct RuleGain {
  uint64_t rewrites = 0;
  gcn::Work change;
};

// The same functions before and after.
struct Comparison {
  struct Pair {
    FunctionCost before;
    gcn::Cost after;
  };

  // Pairs them by file and name.
  static Comparison of(const std::vector<FunctionCost>& before, const std::vector<FunctionCost>& after);

  std::string text(Stream stream) const;
  Json json() const;

  std::vector<Pair> pairs;
  std::vector<FunctionCost> only_before, only_after;
  std::map<std::string_view, RuleGain> rules;
};

}  // namespace remir
