#include "engine/mir/float_literal.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "engine/base/text.h"

namespace remir {
namespace {

constexpr int kDoubleFraction = 52;

struct Format {
  explicit Format(unsigned bits)
      : fraction(bits == 16 ? 10 : 23), sign(bits - 1), top((1 << (sign - fraction)) - 1) {}
  int fraction, sign, top;  // `top` is the exponent of infinity
  int least() const { return 1 - top / 2 - fraction; }
};

// By hand, since the hardware would make a signalling NaN quiet.
uint64_t widen(uint64_t pattern, Format format) {
  const uint64_t sign = (pattern >> format.sign & 1) << 63;
  const int exponent = static_cast<int>(pattern >> format.fraction) & format.top;
  const uint64_t one = uint64_t{1} << format.fraction;
  const uint64_t fraction = pattern & (one - 1);
  if (exponent == format.top)
    return sign | uint64_t{0x7ff} << kDoubleFraction | fraction << (kDoubleFraction - format.fraction);
  const double value = exponent == 0 ? std::ldexp(fraction, format.least())
                                     : std::ldexp(one | fraction, format.least() + exponent - 1);
  return sign | std::bit_cast<uint64_t>(value);
}

std::optional<uint64_t> narrow(uint64_t wide, Format format) {
  const double value = std::fabs(std::bit_cast<double>(wide));
  const uint64_t fraction =
      (wide & ((uint64_t{1} << kDoubleFraction) - 1)) >> (kDoubleFraction - format.fraction);
  const int exponent = !std::isfinite(value) ? format.top
                       : value == 0          ? 0
                                             : std::ilogb(value) + format.top / 2;
  if (exponent > format.top) return std::nullopt;
  const uint64_t magnitude = exponent > 0 ? static_cast<uint64_t>(exponent) << format.fraction | fraction
                                          : static_cast<uint64_t>(std::ldexp(value, -format.least()));
  const uint64_t pattern = (wide >> 63) << format.sign | magnitude;
  return widen(pattern, format) == wide ? std::optional(pattern) : std::nullopt;
}

std::optional<uint64_t> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(std::bit_cast<uint64_t>(value))
                                                   : std::nullopt;
}

}  // namespace

std::optional<uint64_t> parse_float_literal(std::string_view text, unsigned bits) {
  if (text.starts_with("0xH")) return bits == 16 ? parse_number<uint16_t>(text.substr(3), 16) : std::nullopt;
  const auto wide = text.starts_with("0x") ? parse_number<uint64_t>(text.substr(2), 16) : parse_decimal(text);
  return wide && bits != 64 ? narrow(*wide, Format(bits)) : wide;
}

std::string print_float_literal(uint64_t pattern, unsigned bits) {
  if (bits == 16) return fmt::format("half 0xH{:04X}", pattern & 0xffff);
  const std::string_view type = bits == 32 ? "float" : "double";
  const uint64_t wide = bits == 32 ? widen(pattern, Format(bits)) : pattern;
  // LLVM uses decimal if six digits give the number back, and pads them to seven.
  std::string decimal = fmt::format("{:.5e}", std::bit_cast<double>(wide));
  if (!std::isfinite(std::bit_cast<double>(wide)) || parse_decimal(decimal) != wide)
    return fmt::format("{} 0x{:X}", type, wide);
  return fmt::format("{} {}", type, decimal.insert(decimal.find('e'), "0"));
}

}  // namespace remir
