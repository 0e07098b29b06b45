#pragma once

#include <vector>

#include "engine/mir/module.h"
#include "tools/remir/cli/command.h"

namespace remir {

// `flags`, then `--mtriple`, `--mcpu` and `--mattr`, which fill `options`. Its targets become all of them.
std::vector<Flag> with_target_flags(std::vector<Flag> flags, TargetOptions& options);

}  // namespace remir
