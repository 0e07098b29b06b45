#pragma once

#include <cstdint>
#include <vector>

namespace remir::gcn {

// The successors of each block, of which the first is the entry.
using FlowGraph = std::vector<std::vector<uint32_t>>;

// 8 to the power of each block's depth in loops, up to a depth of 4.
std::vector<int64_t> loop_weights(const FlowGraph& graph);

}  // namespace remir::gcn
