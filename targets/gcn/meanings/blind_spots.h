#pragma once

#include <optional>
#include <string_view>

#include "engine/emulate/machine.h"

// Changes whose effect on the hardware the meanings do not show.
namespace remir::gcn {

// As Machine::hidden_difference.
std::optional<std::string_view> find_hidden_difference(const Replacement& replacement);

// As Machine::seeming_difference.
std::optional<std::string_view> find_seeming_difference(const Replacement& replacement);

// Whether the sums that make an address of this S_GETPC_B64 follow it at once, as their offsets assume.
bool has_its_sums_behind(const Function& function, const Instr& get_pc);

}  // namespace remir::gcn
