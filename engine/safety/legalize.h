#pragma once

#include "engine/match/match.h"

namespace remir {

// Whether each placed draft is legal, once commuted or repaired as the step allows. If not, it refuses.
bool legalize(Match& m);

}  // namespace remir
