#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace remir::plugin {

// After a run of one of LLVM's passes. Runs count from 0, as for `llc -stop-after`.
struct Place {
  std::string pass;
  unsigned run = 0;
};

struct Options {
  std::vector<std::string> passes, rules, functions;
  std::vector<Place> places;
  bool verifies = false, prints_stats = false;
  uint64_t most_rewrites = UINT64_MAX;
};

// Those of the command line, and those of REMIR_OPTIONS that it lacks. Throws InputError.
Options given_options();

}  // namespace remir::plugin
