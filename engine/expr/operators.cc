#include <algorithm>
#include <compare>
#include <functional>

#include "engine/expr/coercion.h"
#include "engine/expr/float_format.h"
#include "engine/expr/ops.h"

namespace remir::ops {
namespace {

constexpr Int128 kLeastInteger = static_cast<Int128>(UInt128{1} << 127);

// A double has over twice the precision of the narrower floats, so rounding twice does no harm.
template <class Operation, class Overflows>
Value arithmetic(Value a, Value b, Operation operation, Overflows overflows) {
  switch (unify(a, b)) {
    case Value::kBits: return Value::bits(a.width(), operation(a.raw(), b.raw()));
    case Value::kFloat: return round_double(a.width(), operation(to_double(a), to_double(b)));
    case Value::kInt: {
      Int128 result = 0;
      return overflows(a.as_signed(), b.as_signed(), &result) ? Value() : Value::integer(result);
    }
    default: return {};
  }
}

template <class Operation>
Value divide_whole(Value a, Value b, Operation operation) {
  const Value::Kind kind = unify(a, b);
  if (b.raw() == 0) return {};
  if (kind == Value::kBits) return Value::bits(a.width(), operation(a.raw(), b.raw()));
  if (kind != Value::kInt || (a.as_signed() == kLeastInteger && b.as_signed() == -1)) return {};
  return Value::integer(operation(a.as_signed(), b.as_signed()));
}

template <class Operation>
Value bitwise(Value a, Value b, Operation operation) {
  if (a.kind() == Value::kBool && b.kind() == Value::kBool)
    return Value::boolean(operation(a.low(), b.low()) != 0);
  const Value::Kind kind = unify(a, b);
  const UInt128 result = operation(a.raw(), b.raw());
  if (kind == Value::kBits) return Value::bits(a.width(), result);
  return kind == Value::kInt ? Value::integer(static_cast<Int128>(result)) : Value();
}

bool is_negative_integer(const Value& value) { return value.kind() == Value::kInt && value.as_signed() < 0; }

template <class Holds>
Value compare(Value a, Value b, Holds holds) {
  if (a.kind() == Value::kInt && b.kind() == Value::kInt)
    return Value::boolean(holds(a.as_signed(), b.as_signed()));
  const ValueShape type = common_type(type_of(a), type_of(b));
  if (type.kind == Value::kUndefined) return {};
  if (type.kind == Value::kFloat)
    return Value::boolean(holds(to_double(coerce(a, type)), to_double(coerce(b, type))));
  if (is_negative_integer(a) != is_negative_integer(b)) {
    return Value::boolean(holds(is_negative_integer(b), is_negative_integer(a)));
  }
  return Value::boolean(holds(a.raw(), b.raw()));
}

// Whether the integer, read as signed or as unsigned, is a pattern of that width. Other kinds always are.
bool is_pattern(const Value& value, unsigned width) {
  if (value.kind() != Value::kInt || width == 128) return true;
  return value.as_signed() >> width == 0 || value.as_signed() >> (width - 1) == -1;
}

[[gnu::noinline]] Value equal_once_coerced(Value a, Value b) {
  const ValueShape type = common_type(type_of(a), type_of(b));
  if (type.kind == Value::kUndefined) return {};
  if (type.kind == Value::kBits && !(is_pattern(a, type.width) && is_pattern(b, type.width))) {
    return Value::boolean(false);
  }
  const bool as_patterns = type.kind != Value::kFloat || a.kind() == Value::kBits || b.kind() == Value::kBits;
  a = coerce(a, type);
  b = coerce(b, type);
  return Value::boolean(as_patterns ? a.raw() == b.raw() : to_double(a) == to_double(b));
}

// Between floats a NaN loses, and -0 is below +0.
Value extreme(Value a, Value b, bool least) {
  const Value::Kind kind = unify(a, b);
  if (kind == Value::kUndefined) return {};
  if (kind == Value::kFloat) {
    if (is_nan(a).is_true()) return round_double(b.width(), to_double(b));
    if (is_nan(b).is_true()) return a;
    if (to_double(a) == to_double(b)) return is_negative(a).is_true() == least ? a : b;
  }
  return lt(a, b).is_true() == least ? a : b;
}

}  // namespace

Value add(Value a, Value b) {
  return arithmetic(a, b, std::plus(),
                    [](Int128 x, Int128 y, Int128* z) { return __builtin_add_overflow(x, y, z); });
}

Value sub(Value a, Value b) {
  return arithmetic(a, b, std::minus(),
                    [](Int128 x, Int128 y, Int128* z) { return __builtin_sub_overflow(x, y, z); });
}

Value mul(Value a, Value b) {
  return arithmetic(a, b, std::multiplies(),
                    [](Int128 x, Int128 y, Int128* z) { return __builtin_mul_overflow(x, y, z); });
}

Value div(Value a, Value b) {
  if (unify(a, b) == Value::kFloat) return round_double(a.width(), to_double(a) / to_double(b));
  return divide_whole(a, b, std::divides());
}

Value rem(Value a, Value b) { return divide_whole(a, b, std::modulus()); }

Value shl(Value a, Value b) {
  const int count = to_count(b);
  if (count < 0) return {};
  if (a.kind() == Value::kBits) return Value::bits(a.width(), count < 128 ? a.raw() << count : 0);
  if (!is_integer(a.kind()) || count >= 128) return {};
  const auto result = static_cast<Int128>(a.raw() << count);
  return result >> count == a.as_signed() ? Value::integer(result) : Value();
}

Value shr(Value a, Value b) {
  const int count = to_count(b);
  if (count < 0) return {};
  if (a.kind() == Value::kBits) return Value::bits(a.width(), count < 128 ? a.raw() >> count : 0);
  return is_integer(a.kind()) ? Value::integer(a.as_signed() >> std::min(count, 127)) : Value();
}

Value bit_and(Value a, Value b) { return bitwise(a, b, std::bit_and()); }
Value bit_or(Value a, Value b) { return bitwise(a, b, std::bit_or()); }
Value bit_xor(Value a, Value b) { return bitwise(a, b, std::bit_xor()); }

Value bit_not(Value value) {
  return value.kind() == Value::kBool ? logical_not(value) : bit_xor(value, Value::integer(-1));
}

Value neg(Value value) {
  if (value.kind() != Value::kFloat) return sub(Value::integer(0), value);
  return Value::float_bits(value.width(), value.low() ^ FloatFormat(value.width()).sign());
}

Value logical_not(Value value) {
  return value.kind() == Value::kBool ? Value::boolean(!value.is_true()) : Value();
}

Value eq(Value a, Value b) {
  if (type_of(a) != type_of(b) || a.kind() == Value::kFloat || !a.is_defined())
    return equal_once_coerced(a, b);
  return Value::boolean(a.kind() == Value::kWord ? a.as_name() == b.as_name() : a.raw() == b.raw());
}

Value ne(Value a, Value b) { return logical_not(eq(a, b)); }
Value lt(Value a, Value b) { return compare(a, b, std::less()); }
Value le(Value a, Value b) { return compare(a, b, std::less_equal()); }
Value gt(Value a, Value b) { return lt(b, a); }
Value ge(Value a, Value b) { return le(b, a); }

Value min(Value a, Value b) { return extreme(a, b, true); }
Value max(Value a, Value b) { return extreme(a, b, false); }

Value abs(Value value) {
  if (value.kind() == Value::kFloat) {
    return Value::float_bits(value.width(), FloatFormat(value.width()).magnitude(value.low()));
  }
  if (value.kind() != Value::kInt && value.kind() != Value::kBits) return {};
  return value.as_signed() < 0 ? neg(value) : value;
}

}  // namespace remir::ops
