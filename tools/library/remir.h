#pragma once

#include <string>
#include <vector>

#include "engine/session/session.h"

// remir as a library; see docs/library.md.
namespace remir {

// Every target, the shipped passes, and those that `remir_registry` was given.
const Registry& built_in();

// Adds the passes that `--rules` runs of each file. Throws InputError with the errors of all.
void add_rules(Session& session, const std::vector<std::string>& paths);

}  // namespace remir
