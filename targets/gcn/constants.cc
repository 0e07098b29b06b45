#include "targets/gcn/constants.h"

#include <algorithm>
#include <array>
#include <limits>

namespace remir::gcn {
namespace {

struct FloatConstants {
  uint64_t sign;
  std::array<uint64_t, 4> magnitudes;  // 0.5, 1, 2 and 4
  uint64_t inv2pi;
};

constexpr FloatConstants kHalf = {0x8000, {0x3800, 0x3c00, 0x4000, 0x4400}, 0x3118};
constexpr FloatConstants kSingle = {0x80000000, {0x3f000000, 0x3f800000, 0x40000000, 0x40800000}, 0x3e22f983};
constexpr FloatConstants kDouble = {
    0x8000000000000000,
    {0x3fe0000000000000, 0x3ff0000000000000, 0x4000000000000000, 0x4010000000000000},
    0x3fc45f306dc9c882};

bool is_small_integer(int64_t value) { return value >= -16 && value <= 64; }

// MIR writes a bit pattern as a signed or as an unsigned number.
bool fits_bits(int64_t value, unsigned bits) {
  return value >= -(int64_t{1} << (bits - 1)) && value < int64_t{1} << bits;
}

}  // namespace

bool is_inline_constant(int64_t value, ValueType type, bool has_inv2pi) {
  const auto is_one_of = [&](const FloatConstants& constants, uint64_t pattern) {
    return std::ranges::count(constants.magnitudes, pattern & ~constants.sign) != 0 ||
           (has_inv2pi && pattern == constants.inv2pi);
  };
  const bool is_half = type.kind == ValueType::kFloat && type.element_bits == 16;
  switch (type.bits()) {
    case 16:
      if (!is_half) return is_small_integer(value);
      return fits_bits(value, 16) && (is_small_integer(static_cast<int16_t>(value)) ||
                                      is_one_of(kHalf, static_cast<uint16_t>(value)));
    case 32:
      // A packed source gets an inline constant once, not in each half: an f16 has zeros above it.
      return fits_bits(value, 32) && (is_small_integer(static_cast<int32_t>(value)) ||
                                      is_one_of(is_half ? kHalf : kSingle, static_cast<uint32_t>(value)));
    case 64: return is_small_integer(value) || is_one_of(kDouble, static_cast<uint64_t>(value));
    default: return is_small_integer(value);
  }
}

bool fits_literal(int64_t value, ValueType type, bool extends_with_zeros) {
  if (type.bits() <= 32) return fits_bits(value, 32);
  if (type.kind == ValueType::kFloat) return static_cast<uint32_t>(value) == 0;
  return value >= 0 && value <= (extends_with_zeros ? int64_t{std::numeric_limits<uint32_t>::max()}
                                                    : int64_t{std::numeric_limits<int32_t>::max()});
}

}  // namespace remir::gcn
