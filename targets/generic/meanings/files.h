#pragma once

#include <vector>

#include "engine/run/machine.h"

namespace remir::generic {

// The meanings of the G_ opcodes. A target's own files follow them.
std::vector<MeaningFile> meaning_files();

}  // namespace remir::generic
