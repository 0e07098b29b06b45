#pragma once

#include "tools/remir/cli/command.h"
#include "tools/remir/rewrite/options.h"

namespace remir {

// Works through the inputs' functions in parallel, and writes and reports in their order, so the output
// is the same for any number of threads.
Exit run_batch(const RewriteOptions& options);

}  // namespace remir
