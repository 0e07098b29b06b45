#include "engine/expr/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "engine/expr/coercion.h"

namespace remir {
namespace {

// The pattern of `mantissa` times two to the `exponent`, without a sign.
uint64_t round_magnitude(FloatFormat format, UInt128 mantissa, int exponent, Rounding rounding) {
  if (mantissa == 0) return 0;
  const int top = std::max(static_cast<int>(bit_length(mantissa)) - 1 + exponent, 1 - format.bias());
  if (top > format.bias()) return format.infinity() - (rounding == Rounding::kTowardZero ? 1 : 0);
  const int dropped = top - static_cast<int>(format.fraction_bits) - exponent;
  if (dropped >= 128) return 0;
  auto kept = static_cast<uint64_t>(dropped > 0 ? mantissa >> dropped : mantissa << -dropped);
  if (dropped > 0 && rounding == Rounding::kNearestEven) {
    const UInt128 half = UInt128{1} << (dropped - 1);
    const UInt128 rest = mantissa & (2 * half - 1);
    if (rest > half || (rest == half && kept % 2 == 1)) ++kept;
  }
  // The leading bit of a normal number carries into the exponent.
  return (static_cast<uint64_t>(top + format.bias() - 1) << format.fraction_bits) + kept;
}

double half_to_double(uint64_t pattern) {
  constexpr FloatFormat kHalf(16);
  const uint64_t magnitude = kHalf.magnitude(pattern);
  double number = magnitude == kHalf.infinity() ? INFINITY : NAN;
  if (magnitude < kHalf.infinity()) {
    number = static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(magnitude << 13))) * 0x1p112;
  }
  return pattern == magnitude ? number : -number;
}

}  // namespace

double to_double(const Value& value) {
  if (value.width() == 32) return std::bit_cast<float>(static_cast<uint32_t>(value.low()));
  return value.width() == 16 ? half_to_double(value.low()) : std::bit_cast<double>(value.low());
}

Value round_double(unsigned width, double number, Rounding rounding) {
  const FloatFormat format(width);
  if (std::isnan(number)) return Value::float_bits(width, format.quiet_nan());
  if (format.width == 64) return Value::float_bits(width, std::bit_cast<uint64_t>(number));
  if (width == 32 && rounding == Rounding::kNearestEven) {
    return Value::float_bits(width, std::bit_cast<uint32_t>(static_cast<float>(number)));
  }
  const uint64_t sign = std::signbit(number) ? format.sign() : 0;
  if (std::isinf(number)) return Value::float_bits(width, sign | format.infinity());
  int exponent = 0;
  const auto mantissa = static_cast<uint64_t>(std::frexp(std::fabs(number), &exponent) * 0x1p53);
  return Value::float_bits(width, sign | round_magnitude(format, mantissa, exponent - 53, rounding));
}

Value round_integer(unsigned width, Int128 number, Rounding rounding) {
  const FloatFormat format(width);
  const auto pattern = static_cast<UInt128>(number);
  const uint64_t magnitude = round_magnitude(format, number < 0 ? -pattern : pattern, 0, rounding);
  return Value::float_bits(width, (number < 0 ? format.sign() : 0) | magnitude);
}

}  // namespace remir
