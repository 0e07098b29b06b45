#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "engine/session/session.h"
#include "targets/gcn/cost/cost.h"

namespace remir {

struct RewriteCost {
  gcn::Cost before, after;
  std::vector<std::pair<std::string_view, gcn::Work>> rewrites;  // the rule of each, and what it changed
};

// Runs the passes once more with that limit, and watches. Throws InputError if it has no cost.
RewriteCost cost_of_rewrites(const Session& session, const Module& module, size_t function,
                             uint64_t most_rewrites);

}  // namespace remir
