#pragma once

#include <optional>
#include <string>

#include "engine/emulate/decoded_function.h"

// A rewrite that replaces an instruction without a meaning, or makes one, may be right or wrong. These give
// the cause of such an instruction, if there is one.
namespace remir {

// One that the rewritten version has more often, by its opcode and modifiers. Only a run tells whether an
// extension knows it.
std::optional<std::string> find_new_unknown(DecodedFunction& source, DecodedFunction& rewritten,
                                            bool has_extension);

// One that has been run, and that one version has more often than the other.
std::optional<std::string> find_replaced_unknown(DecodedFunction& source, DecodedFunction& rewritten);

}  // namespace remir
