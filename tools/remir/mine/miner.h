#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "tools/remir/mine/found_rule.h"

namespace remir::mine {

struct Yield {
  std::vector<FoundRule> rules;  // those that save most come first
  size_t searches = 0, searches_left = 0;
};

// Searches the commonest trees first, until the deadline or an interrupt. 0 threads are one for each core.
Yield mine_rules(const Census& census, std::chrono::steady_clock::time_point deadline, uint64_t threads);

}  // namespace remir::mine
