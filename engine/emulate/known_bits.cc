#include "engine/emulate/known_bits.h"

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

#include "engine/emulate/meaning.h"
#include "engine/expr/coercion.h"

namespace remir {
namespace {

constexpr unsigned kIntegerBits = 128;
constexpr unsigned kLaneNumberBits = 6;

using Known = KnownBits;
using KnownArguments = std::span<const Known>;

UInt128 ones_below(unsigned count) { return count >= kIntegerBits ? ~UInt128{0} : (UInt128{1} << count) - 1; }
unsigned leading_ones(UInt128 pattern, unsigned width) {
  return width - bit_length(~pattern & ones_below(width));
}
unsigned trailing_ones(UInt128 pattern) {
  return ~pattern == 0 ? kIntegerBits : bit_length(~pattern & (pattern + 1)) - 1;
}
bool is_whole(const Known& a) { return a.kind == Value::kInt || a.kind == Value::kBits; }
bool has_pattern(const Known& a) { return a.width != 0; }

// With what the sign bits and the other bits say of each other.
Known settled(Known a) {
  const UInt128 all = ones_below(a.width);
  a.zeros &= all, a.ones &= all;
  a.signs = std::clamp(a.signs, 1U, a.width);
  const UInt128 top = all & ~ones_below(a.width - a.signs);
  if ((a.zeros & top) != 0) a.zeros |= top;
  if ((a.ones & top) != 0) a.ones |= top;
  a.signs = std::max({a.signs, leading_ones(a.zeros, a.width), leading_ones(a.ones, a.width)});
  return a;
}

Known resized(const Known& a, Value::Kind kind, unsigned width, bool extends_sign) {
  Known wide{kind, width, a.zeros, a.ones};
  if (width <= a.width) {
    wide.signs = a.signs > a.width - width ? a.signs - (a.width - width) : 1;
  } else if (extends_sign) {
    wide.signs = a.signs + width - a.width;
  } else {
    wide.zeros |= ~ones_below(a.width);
  }
  return settled(wide);
}

Known below(unsigned bits) { return settled({Value::kInt, kIntegerBits, ~ones_below(bits)}); }
Known truth(bool may_hold, bool may_fail) {
  return {Value::kBool, 1, may_hold ? 0U : 1U, may_fail ? 0U : 1U};
}
Known inverted(const Known& a) { return {a.kind, a.width, a.ones, a.zeros, a.signs}; }
bool is_natural(const Known& a) { return a.kind != Value::kInt || a.zeros >> (kIntegerBits - 1) != 0; }
UInt128 greatest(const Known& a) { return ~a.zeros & ones_below(a.width); }

// Brings both to their common type, unless that is a float.
bool make_alike(Known& a, Known& b) {
  for (Known* each : {&a, &b}) {
    if (each->kind == Value::kBool) *each = resized(*each, Value::kInt, kIntegerBits, false);
  }
  if (!is_whole(a) || !is_whole(b)) return false;
  if (a.kind != b.kind)
    (a.kind == Value::kInt ? a : b) = a.kind == Value::kInt ? extract(a, 0, b.width) : extract(b, 0, a.width);
  return a.width == b.width;
}

Known sum(const Known& a, const Known& b, unsigned carry) {
  const UInt128 least = a.ones + b.ones + carry, most = ~a.zeros + ~b.zeros + carry;
  // A carry is known where the least and the greatest sum agree on it.
  const UInt128 known =
      (a.zeros | a.ones) & (b.zeros | b.ones) & (~(most ^ a.zeros ^ b.zeros) | (least ^ a.ones ^ b.ones));
  return settled({a.kind, a.width, ~least & known, least & known, std::min(a.signs, b.signs) - 1});
}

Known product(const Known& a, const Known& b) {
  const unsigned size = bit_length(greatest(a)) + bit_length(greatest(b));
  const unsigned signed_size = 2 * a.width + 2 - a.signs - b.signs;
  return settled({a.kind, a.width,
                  ones_below(trailing_ones(a.zeros) + trailing_ones(b.zeros)) | ~ones_below(size), 0,
                  signed_size <= a.width ? a.width + 1 - signed_size : 1});
}

Known shifted_left(const Known& a, unsigned count) {
  if (count >= a.width) return settled({a.kind, a.width, ~UInt128{0}});
  return settled({a.kind, a.width, a.zeros << count | ones_below(count), a.ones << count,
                  a.signs > count ? a.signs - count : 1});
}

Known shifted_right(const Known& a, unsigned count, bool extends_sign) {
  if (count >= a.width && !extends_sign) return settled({a.kind, a.width, ~UInt128{0}});
  count = std::min(count, a.width - 1);
  const Known rest{a.kind, a.width - count, a.zeros >> count, a.ones >> count,
                   std::min(a.signs, a.width - count)};
  return resized(rest, a.kind, a.width, extends_sign);
}

// All that `shift` gives for the counts that are possible. Those past the width are all alike.
template <class Shift>
Known for_each_count(const Known& count, unsigned width, Shift shift) {
  if (!is_whole(count)) return {};
  std::optional<Known> all;
  if (greatest(count) >= width) all = shift(width);
  for (unsigned each = 0; each < width && each <= greatest(count); ++each) {
    if ((each & count.zeros) == 0 && (count.ones & ~UInt128{each}) == 0)
      all = all ? either_of(*all, shift(each)) : shift(each);
  }
  return all.value_or(Known());
}

// 0 unless it is one width.
unsigned width_from(const Known& a) { return to_width(a.exact().value_or(Value())); }

Known less(const Known& a, const Known& b) {
  if (!is_whole(a) || !is_whole(b) || !is_natural(a) || !is_natural(b)) return truth(true, true);
  return truth(a.ones < greatest(b), greatest(a) >= b.ones);
}

Known equality(KnownArguments x) {
  Known a = x[0], b = x[1];
  return truth(!make_alike(a, b) || ((a.ones & b.zeros) | (a.zeros & b.ones)) == 0, true);
}

template <Known (*kOperation)(const Known&, const Known&)>
Known on_alike(KnownArguments x) {
  Known a = x[0], b = x[1];
  const bool are_truths = a.kind == Value::kBool && b.kind == Value::kBool;
  return !are_truths && make_alike(a, b) ? settled(kOperation(a, b)) : Known();
}

Known both_bits(const Known& a, const Known& b) {
  return {a.kind, a.width, a.zeros | b.zeros, a.ones & b.ones, std::min(a.signs, b.signs)};
}
Known any_bit(const Known& a, const Known& b) { return inverted(both_bits(inverted(a), inverted(b))); }
Known other_bits(const Known& a, const Known& b) {
  return both_bits(any_bit(a, b), inverted(both_bits(a, b)));
}
Known plus(const Known& a, const Known& b) { return sum(a, b, 0); }
Known minus(const Known& a, const Known& b) { return sum(a, inverted(b), 1); }
Known smaller(const Known& a, const Known& b) {
  Known least = either_of(a, b);
  if (is_natural(a) && is_natural(b))
    least.zeros |= ~ones_below(bit_length(std::min(greatest(a), greatest(b))));
  return least;
}

Known cut(KnownArguments x, bool extends_sign) {
  const unsigned width = width_from(x[1]);
  if (width == 0) return {};
  return has_pattern(x[0]) ? resized(x[0], Value::kBits, width, extends_sign) : Known::any(width);
}

Known as_kind(const Known& a, Value::Kind kind) {
  return has_pattern(a) && a.kind != Value::kInt ? resized(a, kind, a.width, false) : Known();
}

Known as_integer(const Known& a, bool extends_sign) {
  return has_pattern(a) ? resized(a, Value::kInt, kIntegerBits, extends_sign)
                        : Known::any(kIntegerBits, Value::kInt);
}

Known count_of_bits(KnownArguments x) {
  return below(bit_length(has_pattern(x[0]) ? x[0].width : kIntegerBits));
}

Known field_of(const Known& value, const Known& low, unsigned width) {
  if (width == 0) return {};
  if (!has_pattern(value) || !is_whole(low)) return Known::any(width);
  return for_each_count(low, value.width, [&](unsigned count) { return extract(value, count, width); });
}

Known fits(KnownArguments x, bool is_signed) {
  const unsigned width = width_from(x[1]);
  const bool surely =
      is_whole(x[0]) && width != 0 &&
      (is_signed ? x[0].signs + width > x[0].width : is_natural(x[0]) && bit_length(greatest(x[0])) <= width);
  return truth(true, !surely);
}

template <bool kExtendsSign>
Known right_shift(KnownArguments x) {
  if (!is_whole(x[0])) return {};
  return for_each_count(x[1], x[0].width, [&](unsigned count) {
    return shifted_right(x[0], count, kExtendsSign || x[0].kind == Value::kInt);
  });
}

// What is known of a primitive's result. Of the others only its type is.
const std::map<std::string_view, Known (*)(KnownArguments)>& transfers() {
  static const std::map<std::string_view, Known (*)(KnownArguments)> all{
      {"add", on_alike<plus>},
      {"sub", on_alike<minus>},
      {"mul", on_alike<product>},
      {"bit_and", on_alike<both_bits>},
      {"bit_or", on_alike<any_bit>},
      {"bit_xor", on_alike<other_bits>},
      {"min", on_alike<smaller>},
      {"max", on_alike<either_of>},
      {"bit_not", [](KnownArguments x) { return is_whole(x[0]) ? inverted(x[0]) : Known(); }},
      {"logical_not", [](KnownArguments x) { return x[0].kind == Value::kBool ? inverted(x[0]) : Known(); }},
      {"shl",
       [](KnownArguments x) {
         const auto shift = [&](unsigned count) { return shifted_left(x[0], count); };
         return is_whole(x[0]) ? for_each_count(x[1], x[0].width, shift) : Known();
       }},
      {"shr", right_shift<false>},
      {"ashr", right_shift<true>},
      {"eq", equality},
      {"ne", [](KnownArguments x) { return inverted(equality(x)); }},
      {"lt", [](KnownArguments x) { return less(x[0], x[1]); }},
      {"gt", [](KnownArguments x) { return less(x[1], x[0]); }},
      {"ge", [](KnownArguments x) { return inverted(less(x[0], x[1])); }},
      {"le", [](KnownArguments x) { return inverted(less(x[1], x[0])); }},
      {"fits_signed", [](KnownArguments x) { return fits(x, true); }},
      {"fits_unsigned", [](KnownArguments x) { return fits(x, false); }},
      {"signed_", [](KnownArguments x) { return as_integer(x[0], true); }},
      {"unsigned_", [](KnownArguments x) { return as_integer(x[0], false); }},
      {"popcount", count_of_bits},
      {"leading_zeros", count_of_bits},
      {"trailing_zeros", count_of_bits},
      {"bits", [](KnownArguments x) { return as_kind(x[0], Value::kBits); }},
      {"float_", [](KnownArguments x) { return as_kind(x[0], Value::kFloat); }},
      {"zext", [](KnownArguments x) { return cut(x, false); }},
      {"trunc", [](KnownArguments x) { return cut(x, false); }},
      {"sext", [](KnownArguments x) { return cut(x, true); }},
      {"extract", [](KnownArguments x) { return field_of(x[0], x[1], width_from(x[2])); }},
      {"bit", [](KnownArguments x) { return as_kind(field_of(x[0], x[1], 1), Value::kBool); }},
      {"concat", [](KnownArguments x) { return concat(x[0], x[1]); }},
  };
  return all;
}

Value example_of(const Known& a, UInt128 pattern) {
  if (a.kind == Value::kInt) return Value::integer(static_cast<Int128>(pattern));
  if (a.kind == Value::kBool) return Value::boolean(pattern != 0);
  if (a.kind == Value::kFloat) return Value::float_bits(a.width, pattern);
  return a.kind == Value::kBits ? Value::bits(a.width, pattern) : Value();
}

Known apply_known(const Primitive& primitive, KnownArguments arguments) {
  std::array<Value, 3> examples;
  bool are_exact = true;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const std::optional<Value> exact = arguments[index].exact();
    examples[index] = exact.value_or(example_of(arguments[index], 1));
    are_exact &= exact.has_value();
  }
  const Value example = primitive.apply(examples.data());
  if (are_exact) return Known::of(example);
  const auto found = transfers().find(primitive.name);
  const Known result = found == transfers().end() ? Known() : found->second(arguments);
  if (result.kind != Value::kUndefined) return result;
  // The last argument of these may be a width, on which the type depends.
  const bool may_vary = (primitive.name.starts_with("to_") || found != transfers().end()) &&
                        arguments.back().kind == Value::kInt && !arguments.back().exact();
  if (example.kind() == Value::kInt) return Known::any(kIntegerBits, Value::kInt);
  return has_width(example) && !may_vary ? Known::any(example.width(), example.kind()) : Known();
}

Known host_result(const Expr& call, std::span<Known> slots) {
  const auto bits = [&](size_t index) {
    const unsigned width = width_from(evaluate_known(call.arguments[index], slots));
    return width == 0 ? Known() : Known::any(width);
  };
  switch (static_cast<MeaningCall>(call.slot)) {
    case MeaningCall::kLane: return below(kLaneNumberBits);
    case MeaningCall::kAnyBits: return bits(0);
    default: return bits(2);
  }
}

Known connected(const Expr& expr, std::span<Known> slots) {
  bool is_sure = true;
  const bool neutral = expr.kind == Expr::kAnd;
  for (const Expr& argument : expr.arguments) {
    const std::optional<Value> value = evaluate_known(argument, slots).exact();
    if (value && value->is_true() != neutral) return Known::of(*value);
    is_sure &= value.has_value();
  }
  return is_sure ? Known::of(Value::boolean(neutral)) : truth(true, true);
}

}  // namespace

KnownBits KnownBits::of(const Value& value) {
  const unsigned width = value.kind() == Value::kInt ? kIntegerBits : value.width();
  if (!is_number(value.kind()) || width == 0) return {.word = value};
  return settled({value.kind(), width, ~value.raw(), value.raw()});
}

KnownBits KnownBits::any(unsigned width, Value::Kind kind) { return {kind, width}; }

std::optional<Value> KnownBits::exact() const {
  if (word.is_defined()) return word;
  return width != 0 && (zeros | ones) == ones_below(width) ? std::optional(example_of(*this, ones))
                                                           : std::nullopt;
}

KnownBits either_of(const KnownBits& first, const KnownBits& second) {
  if (first.kind != second.kind || first.width != second.width || first.width == 0) return {};
  return {first.kind, first.width, first.zeros & second.zeros, first.ones & second.ones,
          std::min(first.signs, second.signs)};
}

KnownBits extract(const KnownBits& value, unsigned low, unsigned width) {
  if (!has_pattern(value)) return KnownBits::any(width);
  const bool extends_sign = value.kind == Value::kInt;
  return resized(shifted_right(value, low, extends_sign), Value::kBits, width, false);
}

KnownBits concat(const KnownBits& high, const KnownBits& low) {
  if (!has_pattern(high) || !has_pattern(low) || high.width + low.width > kIntegerBits) return {};
  return settled({Value::kBits, high.width + low.width, high.zeros << low.width | low.zeros,
                  high.ones << low.width | low.ones, high.signs});
}

KnownBits evaluate_known(const Expr& expr, std::span<KnownBits> slots) {
  const auto argument = [&](size_t index) { return evaluate_known(expr.arguments[index], slots); };
  switch (expr.kind) {
    case Expr::kConstant: return KnownBits::of(expr.constant);
    case Expr::kVariable: return slots[expr.slot];
    case Expr::kHostCall: return host_result(expr, slots);
    case Expr::kAnd:
    case Expr::kOr: return connected(expr, slots);
    case Expr::kLet: return slots[expr.slot] = argument(0), argument(1);
    case Expr::kIf: {
      const std::optional<Value> condition = argument(0).exact();
      if (condition) return argument(condition->is_true() ? 1 : 2);
      const KnownBits first = argument(1);
      return either_of(first, argument(2));
    }
    case Expr::kPrimitive: break;
  }
  std::array<KnownBits, 3> arguments;
  for (size_t index = 0; index < expr.arguments.size(); ++index) arguments[index] = argument(index);
  return apply_known(*expr.primitive, std::span(arguments).first(expr.arguments.size()));
}

}  // namespace remir
