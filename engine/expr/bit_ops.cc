#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/expr/coercion.h"
#include "engine/expr/ops.h"

namespace remir::ops {
namespace {

bool is_whole(const Value& value) { return value.kind() == Value::kInt || value.kind() == Value::kBits; }
bool is_natural(const Value& value) { return to_count(value) >= 0; }

// Its pattern as far as it goes: an integer has as many sign bits as are asked for.
bool has_pattern(const Value& value) { return has_width(value) || value.kind() == Value::kInt; }

unsigned count_ones(UInt128 pattern) {
  return std::popcount(static_cast<uint64_t>(pattern)) + std::popcount(static_cast<uint64_t>(pattern >> 64));
}

}  // namespace

Value signed_(Value value) {
  if (value.kind() == Value::kInt) return value;
  return has_width(value) ? Value::integer(bits(value).as_signed()) : Value();
}

Value unsigned_(Value value) {
  const auto number = static_cast<Int128>(value.raw());
  return has_pattern(value) && number >= 0 ? Value::integer(number) : Value();
}

Value is_pow2(Value value) {
  return is_whole(value) ? Value::boolean(is_natural(value) && count_ones(value.raw()) == 1) : Value();
}

Value is_mask(Value value) {
  if (!is_whole(value)) return {};
  return Value::boolean(is_natural(value) && value.raw() != 0 && (value.raw() & (value.raw() + 1)) == 0);
}

Value log2(Value value) {
  if (!is_whole(value) || !is_natural(value) || value.raw() == 0) return {};
  return Value::integer(bit_length(value.raw()) - 1);
}

Value popcount(Value value) {
  return is_whole(value) && is_natural(value) ? Value::integer(count_ones(value.raw())) : Value();
}

Value leading_zeros(Value value) {
  return value.kind() == Value::kBits ? Value::integer(value.width() - bit_length(value.raw())) : Value();
}

Value trailing_zeros(Value value) {
  if (!is_whole(value)) return {};
  if (value.raw() == 0) return width(value);
  return Value::integer(bit_length(value.raw() & -value.raw()) - 1);
}

Value fits_signed(Value value, Value width) {
  if (!is_whole(value) || to_width(width) == 0) return {};
  const Int128 rest = value.as_signed() >> (to_width(width) - 1);
  return Value::boolean(rest == 0 || rest == -1);
}

Value fits_unsigned(Value value, Value width) {
  if (!is_whole(value) || to_width(width) == 0) return {};
  return Value::boolean(is_natural(value) && bit_length(value.raw()) <= to_width(width));
}

Value width(Value value) { return has_width(value) ? Value::integer(value.width()) : Value(); }

Value bits(Value value) { return has_width(value) ? Value::bits(value.width(), value.raw()) : Value(); }

Value bit(Value value, Value index) {
  const Value piece = extract(value, index, Value::integer(1));
  return piece.is_defined() ? Value::boolean(piece.low() != 0) : Value();
}

Value extract(Value value, Value low, Value width) {
  const int first = to_count(low);
  const unsigned count = to_width(width);
  if (!has_pattern(value) || first < 0 || count == 0) return {};
  if (value.kind() == Value::kInt) return Value::bits(count, value.as_signed() >> std::min(first, 127));
  return Value::bits(count, first < 128 ? value.raw() >> first : 0);
}

Value insert(Value value, Value low, Value piece) {
  const int first = to_count(low);
  if (!has_width(value) || !has_width(piece) || first < 0) return {};
  if (first >= 128) return bits(value);
  const UInt128 field = Value::bits(piece.width(), ~UInt128{0}).raw() << first;
  return Value::bits(value.width(), (value.raw() & ~field) | piece.raw() << first);
}

Value concat(Value high, Value low) {
  if (!has_width(high) || !has_width(low) || high.width() + low.width() > 128) return {};
  return Value::bits(high.width() + low.width(), high.raw() << low.width() | low.raw());
}

Value zext(Value value, Value width) {
  const unsigned count = to_width(width);
  return has_pattern(value) && count != 0 ? Value::bits(count, value.raw()) : Value();
}

Value sext(Value value, Value width) { return zext(signed_(value), width); }
Value trunc(Value value, Value width) { return zext(value, width); }

Value ashr(Value value, Value count) {
  const Value shifted = shr(signed_(value), count);
  return has_width(value) ? zext(shifted, width(value)) : shifted;
}

Value reverse_bits(Value value) {
  if (!has_width(value)) return {};
  const UInt128 reversed = UInt128{__builtin_bitreverse64(value.low())} << 64 |
                           __builtin_bitreverse64(static_cast<uint64_t>(value.raw() >> 64));
  return Value::bits(value.width(), reversed >> (128 - value.width()));
}

}  // namespace remir::ops
