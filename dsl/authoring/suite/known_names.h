#pragma once

#include <string_view>
#include <vector>

#include "engine/mir/snippet.h"

// The reader keeps what it does not know, and rules leave that alone. In a test, a slip of this kind would
// pass for the wrong reason.
namespace remir {

// Throws InputError, with a suggestion, for a YAML key, a register class or a bank that does not exist.
void require_known_names(const Snippet& snippet);
// Throws InputError for an instruction that is opaque by a slip: one of the target's with other operands,
// or one whose opcode is close to the target's. Any other stands for an unknown instruction on purpose.
void require_no_slip_in_opcodes(const Function& function);

}  // namespace remir
