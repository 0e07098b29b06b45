#pragma once

#include <span>
#include <vector>

#include "dsl/ir/program.h"
#include "engine/match/registry.h"

namespace remir {

// What is wrong with rules that load: those that no CPU can fire, that are shadowed, that overlap or that
// undo each other. It is about the rules of each program's first file, in the passes of any of the programs.
std::vector<Diagnostic> lint_rules(std::span<const Program* const> programs, const Registry& registry);

}  // namespace remir
