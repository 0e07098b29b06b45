#pragma once

#include <cstdint>

#include "engine/target/target.h"

namespace remir::gcn {

// Whether a source of this type has a code of its own for the constant, so that it needs no literal.
bool is_inline_constant(int64_t value, ValueType type, const Subtarget& subtarget);

// How an opcode widens a literal to a 64-bit integer. If that is not counted on, its top bit must be clear.
enum class Widening : uint8_t { kEither, kZeros, kSign };
// Whether the 32 bits of a literal give a source of this type that value.
bool fits_literal(int64_t value, ValueType type, Widening widening);

}  // namespace remir::gcn
