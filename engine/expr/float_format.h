#pragma once

#include <cstdint>

#include "engine/expr/value.h"

namespace remir {

// The layout of an IEEE 754 binary float of 16, 32 or 64 bits.
struct FloatFormat {
  static constexpr bool exists(Int128 width) { return width == 16 || width == 32 || width == 64; }

  // Width 0, a literal's, is laid out as a double.
  constexpr explicit FloatFormat(unsigned bits) : width(bits == 0 ? 64 : bits) {
    if (width == 16) fraction_bits = 10;
    if (width == 32) fraction_bits = 23;
  }

  constexpr unsigned exponent_bits() const { return width - 1 - fraction_bits; }
  constexpr int bias() const { return (1 << (exponent_bits() - 1)) - 1; }
  constexpr uint64_t sign() const { return uint64_t{1} << (width - 1); }
  constexpr uint64_t smallest_normal() const { return uint64_t{1} << fraction_bits; }
  constexpr uint64_t infinity() const { return sign() - smallest_normal(); }
  constexpr uint64_t quiet_nan() const { return infinity() | smallest_normal() >> 1; }
  constexpr uint64_t magnitude(uint64_t pattern) const { return pattern & (sign() - 1); }

  unsigned width;
  unsigned fraction_bits = 52;
};

enum class Rounding : uint8_t { kNearestEven, kTowardZero };

// A kFloat's number, exactly.
double to_double(const Value& value);
// The kFloat of `width` bits, or the literal for width 0, that `number` rounds to.
Value round_double(unsigned width, double number, Rounding rounding = Rounding::kNearestEven);
Value round_integer(unsigned width, Int128 number, Rounding rounding = Rounding::kNearestEven);

}  // namespace remir
