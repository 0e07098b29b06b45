#pragma once

#include <vector>

#include "targets/gcn/cost/cost.h"
#include "tools/remir/mine/lane.h"

namespace remir::mine {

// An instruction that a candidate may have.
struct Tool {
  Node node;                    // with neutral settings
  std::vector<size_t> sources;  // the arguments that are left to choose
  Operator apply;
  gcn::Work least_price;
  bool is_scalar = false;
};

// The ALU opcodes of 32 and 64 bits that the CPU has and that an Operator can run. They are this thread's.
const std::vector<Tool>& palette_of(const Gpu& gpu);

}  // namespace remir::mine
