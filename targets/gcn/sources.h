#pragma once

#include <optional>

#include "engine/mir/target_hooks.h"

namespace remir::gcn {

// The limits on what an instruction's sources may be together: constants, literals and the constant bus.
std::optional<Illegal> check_sources(const Function& function, const Instr& instr);

}  // namespace remir::gcn
