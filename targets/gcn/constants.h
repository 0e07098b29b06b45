#pragma once

#include <cstdint>

#include "engine/target/description.h"

namespace remir::gcn {

// Whether a source of this type has a code of its own for the constant, so that it needs no literal.
bool is_inline_constant(int64_t value, ValueType type, bool has_inv2pi);

// Whether the 32 bits of a literal give a source of this type that value. Opcodes differ in how they widen
// one to a 64-bit integer, so its top bit must be clear unless they are known to add zeros.
bool fits_literal(int64_t value, ValueType type, bool extends_with_zeros);

}  // namespace remir::gcn
