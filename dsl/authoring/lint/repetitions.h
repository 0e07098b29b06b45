#pragma once

#include "dsl/ir/program.h"

namespace remir::lint {

// How often the loops of the rule's emit go round on its longest way, as far as the rule itself says; a loop
// of unknown length counts as one round.
double known_repetitions(const Rule& rule);

}  // namespace remir::lint
