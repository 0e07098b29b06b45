#pragma once

#include <bit>
#include <cstdint>

#include "engine/expr/float_format.h"
#include "engine/expr/value.h"

// How values of different kinds meet. The prover follows the same rules.
namespace remir {

struct ValueShape {
  Value::Kind kind = Value::kUndefined;
  unsigned width = 0;
  bool operator==(const ValueShape&) const = default;
};

inline ValueShape type_of(const Value& value) { return {value.kind(), value.width()}; }

inline bool is_integer(Value::Kind kind) { return kind == Value::kInt || kind == Value::kBool; }
inline bool is_number(Value::Kind kind) { return kind >= Value::kBool && kind <= Value::kFloat; }

// The type in which an operator works on both; undefined if there is none.
inline ValueShape common_type(ValueShape a, ValueShape b) {
  if (!is_number(a.kind) || !is_number(b.kind)) return {};
  if (is_integer(a.kind)) a = {Value::kInt, 0};
  if (is_integer(b.kind)) b = {Value::kInt, 0};
  if (a.width != 0 && b.width != 0 && a.width != b.width) return {};
  const ValueShape type = {a.kind > b.kind ? a.kind : b.kind, a.width | b.width};
  return type.kind == Value::kFloat && type.width != 0 && !FloatFormat::exists(type.width) ? ValueShape{}
                                                                                           : type;
}

// `type` is a common type of `value` and another.
inline Value coerce(const Value& value, ValueShape type) {
  if (type_of(value) == type) return value;
  switch (type.kind) {
    case Value::kInt: return Value::integer(value.as_signed());
    case Value::kBits: return Value::bits(type.width, value.raw());
    case Value::kFloat:
      if (value.kind() == Value::kBits) return Value::float_bits(type.width, value.low());
      if (value.kind() == Value::kFloat) return round_double(type.width, to_double(value));
      return round_integer(type.width, value.as_signed());
    default: return {};
  }
}

// Brings both to their common type and gives its kind.
inline Value::Kind unify(Value& a, Value& b) {
  if (a.kind() > Value::kBool && a.kind() <= Value::kFloat && type_of(a) == type_of(b)) return a.kind();
  const ValueShape type = common_type(type_of(a), type_of(b));
  a = coerce(a, type);
  b = coerce(b, type);
  return type.kind;
}

// Whether it is a pattern of known width: bits, a truth value, or a float that is no literal.
inline bool has_width(const Value& value) { return value.width() != 0; }

// A count, index or width: not negative, and cut off at a size past every width. -1 for anything else.
inline int to_count(const Value& value) {
  constexpr unsigned kHuge = 1U << 16;
  if (value.kind() != Value::kBits && (!is_integer(value.kind()) || value.as_signed() < 0)) return -1;
  return static_cast<int>(value.raw() < kHuge ? value.low() : kHuge);
}

// A width of 1 to 128 bits, or 0.
inline unsigned to_width(const Value& value) {
  const int count = to_count(value);
  return count > 0 && count <= 128 ? count : 0;
}

inline unsigned bit_length(UInt128 pattern) {
  const auto high = static_cast<uint64_t>(pattern >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(pattern));
}

}  // namespace remir
