#pragma once

#include <vector>

#include "engine/emulate/decoded_function.h"

namespace remir {

// Sets Op::lane_group of all that feeds an instruction whose sources are computed in inactive lanes too.
void add_helper_lanes(const Function& function, std::vector<BlockCode>& blocks);

// `active`, and the other lanes of each group of 4 or 64 that has one of them.
LaneMask with_helper_lanes(LaneMask active, unsigned lane_group);

}  // namespace remir
