#include "targets/gcn/constants.h"

#include <bit>
#include <utility>

namespace remir::gcn {
namespace {

struct FloatConstants {
  uint64_t sign, one_half;
  int fraction_bits;
  uint64_t inv2pi;
};

constexpr FloatConstants kHalf = {0x8000, 0x3800, 10, 0x3118};
constexpr FloatConstants kBrain = {0x8000, 0x3f00, 7, 0x3e22};
constexpr FloatConstants kSingle = {0x80000000, 0x3f000000, 23, 0x3e22f983};
constexpr FloatConstants kDouble = {0x8000000000000000, 0x3fe0000000000000, 52, 0x3fc45f306dc9c882};

bool is_small_integer(int64_t value) { return value >= -16 && value <= 64; }

// MIR writes a bit pattern as a signed or as an unsigned number.
bool fits_bits(int64_t value, unsigned bits) {
  return value >= -(int64_t{1} << (bits - 1)) && value < int64_t{1} << bits;
}

// A pair of 32-bit values gets a constant in its low half.
unsigned constant_bits(ValueType type) { return type.element_bits == 32 ? 32 : type.bits(); }

}  // namespace

bool is_inline_constant(int64_t value, ValueType type, const Subtarget& subtarget) {
  if (is_small_integer(value)) return true;
  const auto is_one_of = [&](const FloatConstants& constants, uint64_t pattern) {
    // 0.5, 1, 2 and 4 have no fraction, and four exponents in a row.
    return std::rotr((pattern & ~constants.sign) - constants.one_half, constants.fraction_bits) < 4 ||
           (pattern == constants.inv2pi && subtarget.has("has_inv2pi"));
  };
  const bool is_brain = type.kind == ValueType::kBrainFloat;
  const bool is_half = is_brain || (type.kind == ValueType::kFloat && type.element_bits == 16);
  const FloatConstants& halves = is_brain ? kBrain : kHalf;
  switch (constant_bits(type)) {
    case 16:
      return is_half && fits_bits(value, 16) &&
             (is_small_integer(static_cast<int16_t>(value)) ||
              is_one_of(halves, static_cast<uint16_t>(value)));
    case 32:
      // A packed source gets an inline constant once, not in each half: an f16 has zeros above it.
      return fits_bits(value, 32) && (is_small_integer(static_cast<int32_t>(value)) ||
                                      is_one_of(is_half ? halves : kSingle, static_cast<uint32_t>(value)));
    case 64: return is_one_of(kDouble, static_cast<uint64_t>(value));
    default: return false;
  }
}

bool fits_literal(int64_t value, ValueType type, Widening widening) {
  if (constant_bits(type) <= 32) return fits_bits(value, 32);
  if (type.kind == ValueType::kFloat) return static_cast<uint32_t>(value) == 0;
  return (widening == Widening::kZeros || std::in_range<int32_t>(value)) &&
         (widening == Widening::kSign || std::in_range<uint32_t>(value));
}

}  // namespace remir::gcn
