#pragma once

#include <functional>

#include "engine/mir/function.h"
#include "tools/remir/mine/tree.h"

namespace remir::mine {

inline constexpr size_t kMostNodes = 3;

// Visits each tree of up to kMostNodes pure instructions of one block, with its root. Trees that differ only
// in their registers' names and in the order of commuting sources come out equal.
void harvest(Function& function, bool wants_known_bits,
             const std::function<void(Tree tree, const Instr& root)>& visit);

}  // namespace remir::mine
