#pragma once

#include "dsl/ir/program.h"

namespace remir {

// An entry that runs the rule's statements as generated C++ would. `rule` outlives it.
RuleEntry interpreted(const Rule& rule);

// The rule behind an entry that `interpreted` made; null for a compiled one.
inline const Rule* rule_of(const RuleEntry& entry) { return static_cast<const Rule*>(entry.context); }

}  // namespace remir
