#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "engine/expr/coercion.h"
#include "engine/expr/float_format.h"
#include "engine/expr/ops.h"

namespace remir::ops {
namespace {

template <class Function>
Value map_float(Value value, Function function) {
  value = float_(value);
  return value.is_defined() ? round_double(value.width(), function(to_double(value))) : Value();
}

template <class Test>
Value classify(Value value, Test test) {
  value = float_(value);
  const FloatFormat format(value.width());
  return value.is_defined() ? Value::boolean(test(format, format.magnitude(value.low()))) : Value();
}

Value convert(Value value, unsigned width, Rounding rounding) {
  if (!FloatFormat::exists(width)) return {};
  if (is_integer(value.kind())) return round_integer(width, value.as_signed(), rounding);
  if (value.kind() == Value::kBits) return value.width() == width ? float_(value) : Value();
  if (value.kind() != Value::kFloat) return {};
  return value.width() == width ? value : round_double(width, to_double(value), rounding);
}

Value saturate(Value value, unsigned width, bool is_signed) {
  value = float_(value);
  if (!value.is_defined() || width == 0 || width > 64) return {};
  const double number = to_double(value);
  if (std::isnan(number)) return Value::bits(width, 0);
  const Int128 end = Int128{1} << (is_signed ? width - 1 : width);
  const auto whole = static_cast<Int128>(std::clamp(number, -0x1p65, 0x1p65));
  return Value::bits(width, std::clamp(whole, is_signed ? -end : 0, end - 1));
}

double turns_to_radians(double turns) { return 2 * std::numbers::pi * std::remainder(turns, 1.0); }

double approximation(std::string_view function, double x) {
  if (function == "rcp") return 1 / x;
  if (function == "rsq") return 1 / std::sqrt(x);
  if (function == "sqrt") return std::sqrt(x);
  if (function == "exp2") return std::exp2(x);
  if (function == "log2") return std::log2(x);
  if (function == "sin") return std::sin(x);
  if (function == "cos") return std::cos(x);
  if (function == "sin_turns") return std::sin(turns_to_radians(x));
  if (function == "cos_turns") return std::cos(turns_to_radians(x));
  // Any other name gets a function of its own, so that running tells two of them apart.
  uint32_t seed = 1;
  for (const char letter : function) seed = (seed * 31) + static_cast<unsigned char>(letter);
  return x * (1 + ((seed % 4093 + 1) / 4096.0));
}

}  // namespace

Value float_(Value value) {
  if (value.kind() == Value::kFloat) return value;
  if (value.kind() != Value::kBits || !FloatFormat::exists(value.width())) return {};
  return Value::float_bits(value.width(), value.low());
}

Value f16(Value value) { return convert(value, 16, Rounding::kNearestEven); }
Value f32(Value value) { return convert(value, 32, Rounding::kNearestEven); }
Value f64(Value value) { return convert(value, 64, Rounding::kNearestEven); }
Value to_float(Value value, Value width) { return convert(value, to_width(width), Rounding::kNearestEven); }
Value to_float_toward_zero(Value value, Value width) {
  return convert(value, to_width(width), Rounding::kTowardZero);
}
Value to_signed(Value value, Value width) { return saturate(value, to_width(width), true); }
Value to_unsigned(Value value, Value width) { return saturate(value, to_width(width), false); }

Value fma(Value a, Value b, Value c) {
  const ValueShape type =
      common_type(common_type(common_type({Value::kFloat, 0}, type_of(a)), type_of(b)), type_of(c));
  if (type.kind == Value::kUndefined) return {};
  const double x = to_double(coerce(a, type));
  const double y = to_double(coerce(b, type));
  const double z = to_double(coerce(c, type));
  // Going through a double would round an f32 twice. An f16's sum is exact wherever that could show.
  if (type.width != 32) return round_double(type.width, std::fma(x, y, z));
  return round_double(32, std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)));
}

Value sqrt(Value value) {
  return map_float(value, [](double x) { return std::sqrt(x); });
}

Value floor(Value value) {
  return map_float(value, [](double x) { return std::floor(x); });
}

Value ceil(Value value) {
  return map_float(value, [](double x) { return std::ceil(x); });
}

Value round_even(Value value) {
  return map_float(value, [](double x) { return std::nearbyint(x); });
}

Value round_to_zero(Value value) {
  return map_float(value, [](double x) { return std::trunc(x); });
}

Value ldexp(Value value, Value exponent) {
  if (exponent.kind() != Value::kInt && exponent.kind() != Value::kBits) return {};
  const auto scale = static_cast<int>(std::clamp<Int128>(exponent.as_signed(), -4096, 4096));
  return map_float(value, [scale](double x) { return std::ldexp(x, scale); });
}

Value frexp_mantissa(Value value) {
  int exponent = 0;
  return map_float(value, [&](double x) { return std::frexp(x, &exponent); });
}

Value frexp_exponent(Value value) {
  value = float_(value);
  if (!value.is_defined()) return {};
  const double number = to_double(value);
  return Value::integer(std::isfinite(number) && number != 0 ? std::ilogb(number) + 1 : 0);
}

Value flush_denormal(Value value) {
  value = float_(value);
  const FloatFormat format(value.width());
  if (!value.is_defined() || format.magnitude(value.low()) >= format.smallest_normal()) return value;
  return Value::float_bits(value.width(), value.low() & format.sign());
}

Value copy_sign(Value magnitude, Value sign) {
  const Value negative = is_negative(sign);
  if (!negative.is_defined()) return {};
  const Value positive = abs(float_(magnitude));
  return negative.is_true() ? neg(positive) : positive;
}

Value approximate(Value function, Value value) {
  if (function.kind() != Value::kWord) return {};
  return map_float(value, [&](double x) { return approximation(function.as_word(), x); });
}

Value is_nan(Value value) {
  return classify(value,
                  [](FloatFormat format, uint64_t magnitude) { return magnitude > format.infinity(); });
}

Value is_signaling(Value value) {
  return classify(value, [](FloatFormat format, uint64_t magnitude) {
    return magnitude > format.infinity() && magnitude < format.quiet_nan();
  });
}

Value is_inf(Value value) {
  return classify(value,
                  [](FloatFormat format, uint64_t magnitude) { return magnitude == format.infinity(); });
}

Value is_zero(Value value) {
  return classify(value, [](FloatFormat, uint64_t magnitude) { return magnitude == 0; });
}

Value is_denormal(Value value) {
  return classify(value, [](FloatFormat format, uint64_t magnitude) {
    return magnitude != 0 && magnitude < format.smallest_normal();
  });
}

Value is_normal(Value value) {
  return classify(value, [](FloatFormat format, uint64_t magnitude) {
    return magnitude >= format.smallest_normal() && magnitude < format.infinity();
  });
}

Value is_negative(Value value) {
  value = float_(value);
  return value.is_defined() ? Value::boolean((value.low() & FloatFormat(value.width()).sign()) != 0)
                            : Value();
}

}  // namespace remir::ops
