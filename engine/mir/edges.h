#pragma once

#include <span>
#include <string>

#include "engine/mir/function.h"

namespace remir {

// `successors: %bb.1(0x80000000)`, with probabilities that add up to one.
std::string print_edges(std::span<const Function::Edge> edges);

}  // namespace remir
