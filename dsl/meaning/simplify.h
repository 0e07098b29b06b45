#pragma once

#include "engine/emulate/meaning.h"

namespace remir {

// Drops the `let`s and inputs that folding has left unused, and inlines the `let`s that are used once.
void simplify(Meaning& meaning);

}  // namespace remir
