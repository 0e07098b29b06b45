#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "targets/gcn/cost/cost.h"
#include "tools/remir/mine/tree.h"

namespace remir::mine {

struct Place {
  std::string path;
  uint64_t line = 0;
};

// How often each tree occurs.
class Census {
 public:
  struct Sightings {
    uint64_t count = 0;
    Place first;
  };
  using Variants = std::map<Numbers, Sightings>;

  // A pattern for `remir match`, with what all its trees cost together.
  struct Rank {
    std::string pattern;
    Sightings sightings;
    gcn::Work work;
  };

  void add(Function& function, bool wants_known_bits);
  void add(const Census& later);
  // The trees of several instructions, the most bytes first.
  std::vector<Rank> ranking() const;

  std::map<Shape, Variants> shapes;
};

}  // namespace remir::mine
