#pragma once

#include "engine/emulate/meaning.h"

namespace remir {

// Meanings::compile, done once on each thread for each set of answers that `known` gives. Null if there is no
// meaning. The result lasts as long as the thread.
const Meaning* cached_meaning(const Meanings& meanings, const MeaningQuery& query, const KnownPorts& known);

}  // namespace remir
