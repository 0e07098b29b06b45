#include "dsl/prove/smt/float_script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace remir::prove {
namespace {

constexpr unsigned kExponentWidth = 16;

Smt exponent_of(int number) { return Script::number(kExponentWidth, number); }

}  // namespace

Smt FloatScript::classify(std::string_view name, const Smt& x) {
  const FloatFormat format(x.width);
  const auto within = [&](uint64_t least, uint64_t end) {
    const Smt size = magnitude(x);
    return s_.all({s_.test("bvuge", size, least), s_.test("bvult", size, end)});
  };
  if (name == "is_negative") return s_.top_bit(x);
  if (name == "is_nan") return s_.test("bvugt", magnitude(x), format.infinity());
  if (name == "is_inf") return s_.test("=", magnitude(x), format.infinity());
  if (name == "is_zero") return s_.test("=", magnitude(x), 0);
  if (name == "is_signaling") return within(format.infinity() + 1, format.quiet_nan());
  if (name == "is_denormal") return within(1, format.smallest_normal());
  return within(format.smallest_normal(), format.infinity());
}

Smt FloatScript::with_sign(const Smt& is_negative, const Smt& x) {
  return s_.concat(s_.resize(is_negative, 1), s_.extract(x, 0, x.width - 1));
}

Smt FloatScript::flushed(const Smt& x) {
  const FloatFormat format(x.width);
  const Smt is_small = s_.test("=", s_.extract(x, format.fraction_bits, format.exponent_bits()), 0);
  return s_.choose(is_small, s_.op("bvand", x, format.sign()), x);
}

Smt FloatScript::canonical(const Smt& x) {
  return s_.choose(classify("is_nan", x), Script::number(x.width, FloatFormat(x.width).quiet_nan()), x);
}

// The order of all patterns, with -0 below +0.
Smt FloatScript::is_below(const Smt& a, const Smt& b) {
  return s_.choose(s_.all({s_.top_bit(a), s_.top_bit(b)}), s_.test("bvugt", a, b), s_.test("bvslt", a, b));
}

Smt FloatScript::equal(const Smt& a, const Smt& b) {
  return s_.any(s_.all({s_.test("=", a, b), s_.no(classify("is_nan", a))}),
                s_.all({classify("is_zero", a), classify("is_zero", b)}));
}

Smt FloatScript::less(const Smt& a, const Smt& b) {
  return s_.all(
      {s_.no(classify("is_nan", a)), s_.no(classify("is_nan", b)), is_below(a, b), s_.no(equal(a, b))});
}

Smt FloatScript::extreme(const Smt& a, const Smt& b, bool least) {
  const Smt ordered = s_.choose(least ? is_below(a, b) : is_below(b, a), a, b);
  return s_.choose(classify("is_nan", a), canonical(b), s_.choose(classify("is_nan", b), a, ordered));
}

Smt FloatScript::exactly(std::string_view name, const std::vector<Smt>& operands) {
  const FloatFormat format(operands[0].width);
  std::string call = fmt::format("(fp.{} RNE", name);
  for (const Smt& operand : operands) {
    call +=
        fmt::format(" ((_ to_fp {} {}) {})", format.exponent_bits(), format.fraction_bits + 1, operand.text);
  }
  return s_.define(fmt::format("(let ((r {}))) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))", call,
                               Script::number(format.width, format.quiet_nan()).text),
                   format.width);
}

Smt FloatScript::whole(std::string_view name, const Smt& x) {
  const FloatFormat format(x.width);
  const auto number = [&](double value) {
    return Script::number(x.width, round_double(x.width, value).raw());
  };
  const Smt size = magnitude(x);
  const Smt field = s_.op("bvlshr", size, format.fraction_bits);
  const Smt last = Script::number(x.width, format.bias() + format.fraction_bits);
  const Smt unit = s_.op("bvshl", Script::number(x.width, 1), s_.op("bvsub", last, field));
  const Smt fraction = s_.op("bvsub", unit, 1);
  Smt grows = Script::truth(false);
  if (name == "floor" || name == "ceil") grows = name == "floor" ? s_.top_bit(x) : s_.no(s_.top_bit(x));
  Smt increment = s_.choose(grows, fraction, number(0));
  Smt small_grows = s_.all({grows, s_.test("distinct", size, 0)});
  if (name == "round_even") {
    const Smt is_odd = s_.test("distinct", s_.op("bvand", size, unit), 0);
    increment = s_.op("bvadd", s_.op("bvlshr", fraction, 1), s_.resize(is_odd, x.width));
    small_grows = s_.test("bvugt", size, number(0.5));
  }
  const Smt rounded =
      s_.choose(s_.test("bvult", size, number(1)), s_.choose(small_grows, number(1), number(0)),
                s_.op("bvand", s_.op("bvadd", size, increment), s_.op("bvnot", fraction)));
  return s_.choose(s_.test("bvuge", field, last), canonical(x), with_sign(s_.top_bit(x), rounded));
}

// Keeps only that NaNs spread, that operands commute, and how signs multiply.
Smt FloatScript::abstractly(std::string_view name, std::vector<Smt> operands) {
  const unsigned width = operands[0].width;
  Smt has_nan = Script::truth(false);
  for (const Smt& operand : operands) has_nan = s_.any(has_nan, classify("is_nan", operand));
  const bool is_product = name == "mul" || name == "div" || name == "fma";
  Smt sign;
  if (is_product) {
    sign = s_.test("xor", s_.top_bit(operands[0]), s_.top_bit(operands[1]));
    operands[0] = magnitude(operands[0]);
    operands[1] = magnitude(operands[1]);
  }
  if (name == "add" || name == "mul" || name == "fma") {
    const Smt in_order = s_.test("bvule", operands[0], operands[1]);
    const Smt first = s_.choose(in_order, operands[0], operands[1]);
    operands[1] = s_.choose(in_order, operands[1], operands[0]);
    operands[0] = first;
  }
  if (name == "fma") operands.push_back(sign);
  Smt result = s_.uninterpreted(name, width, operands);
  if (is_product && name != "fma") result = with_sign(sign, result);
  return s_.choose(has_nan, Script::number(width, FloatFormat(width).quiet_nan()), canonical(result));
}

// The sums and products that peephole rules are about, which need no multiplier.
std::optional<Smt> FloatScript::shortcut(std::string_view name, const Smt& x, const Smt& other) {
  const auto is = [&](double number) {
    return other == Script::number(x.width, round_double(x.width, number).raw());
  };
  if (name == "add" && is(-0.0)) return canonical(x);
  if (name == "add" && is(0.0)) return s_.choose(classify("is_zero", x), other, canonical(x));
  if (name == "mul" && (is(1) || is(-1))) return canonical(is(1) ? x : negated(x));
  if (name == "add" && x == other)
    return arithmetic("mul", {x, Script::number(x.width, round_double(x.width, 2).raw())});
  for (int power = -2; name == "mul" && s_.precision() != Precision::kStructure && power <= 2; ++power) {
    if (is(std::ldexp(1, power))) return ldexp(x, exponent_of(power));
  }
  return std::nullopt;
}

Smt FloatScript::arithmetic(std::string_view name, std::vector<Smt> operands) {
  if (operands.size() == 1 && name != "sqrt" && s_.precision() != Precision::kStructure)
    return whole(name, operands[0]);
  if (name == "sub") return arithmetic("add", {operands[0], negated(operands[1])});
  for (size_t i = 0; operands.size() == 2 && i < 2; ++i) {
    if (const std::optional<Smt> result = shortcut(name, operands[i], operands[1 - i])) return *result;
  }
  const auto unknowns = operands.size() - std::ranges::count_if(operands, &Smt::is_literal);
  const bool is_cheap = unknowns <= 1 && name != "div" && name != "sqrt";
  if (s_.precision() >= (is_cheap ? Precision::kCheapArithmetic : Precision::kExact))
    return exactly(name, operands);
  return abstractly(name, std::move(operands));
}

FloatScript::Parts FloatScript::unpack(const Smt& x) {
  const FloatFormat format(x.width);
  const Smt field = s_.resize(s_.extract(x, format.fraction_bits, format.exponent_bits()), kExponentWidth);
  const Smt is_normal = s_.test("distinct", field, 0);
  return {s_.concat(s_.resize(is_normal, 1), s_.extract(x, 0, format.fraction_bits)),
          s_.op("bvsub", s_.choose(is_normal, field, exponent_of(1)), format.bias() + format.fraction_bits)};
}

Smt FloatScript::pack(const Parts& parts, unsigned width, Rounding rounding) {
  const FloatFormat format(width);
  const Smt length = s_.resize(s_.bit_length(parts.mantissa), kExponentWidth);
  const Smt highest = s_.op("bvsub", s_.op("bvadd", length, parts.exponent), 1);
  const Smt least = exponent_of(1 - format.bias());
  const Smt top = s_.choose(s_.test("bvslt", highest, least), least, highest);
  // With room below for the fraction and a guard bit, the shift is always to the right.
  const Smt padded = s_.concat(parts.mantissa, Script::number(format.fraction_bits + 1, 0));
  const Smt count = s_.op("bvsub", top, parts.exponent);
  const Smt guarded = s_.shift("bvlshr", padded, count);
  Smt kept = s_.resize(s_.op("bvlshr", guarded, 1), width);
  if (rounding == Rounding::kNearestEven) {
    const Smt is_sticky = s_.test("distinct", s_.shift("bvshl", guarded, count), padded);
    const Smt is_odd = s_.test("=", s_.extract(kept, 0, 1), 1);
    const Smt rounds_up = s_.all({s_.test("=", s_.extract(guarded, 0, 1), 1), s_.any(is_sticky, is_odd)});
    kept = s_.op("bvadd", kept, s_.resize(rounds_up, width));
  }
  const Smt field =
      s_.op("bvshl", s_.resize(s_.op("bvadd", top, format.bias() - 1), width), format.fraction_bits);
  const Smt overflowed =
      Script::number(width, format.infinity() - (rounding == Rounding::kTowardZero ? 1 : 0));
  return s_.choose(s_.test("=", parts.mantissa, 0), Script::number(width, 0),
                   s_.choose(s_.test("bvsgt", top, format.bias()), overflowed, s_.op("bvadd", field, kept)));
}

Smt FloatScript::in_place_of(const Smt& x, const Smt& finite) {
  const FloatFormat format(finite.width);
  const Smt size = s_.choose(classify("is_inf", x), Script::number(format.width, format.infinity()), finite);
  return s_.choose(classify("is_nan", x), Script::number(format.width, format.quiet_nan()),
                   with_sign(s_.top_bit(x), size));
}

Smt FloatScript::convert(const Smt& x, unsigned width, Rounding rounding) {
  return in_place_of(x, pack(unpack(x), width, rounding));
}

Smt FloatScript::from_integer(const Smt& number, unsigned width, Rounding rounding) {
  const Smt is_negative = s_.top_bit(number);
  const Smt size = s_.choose(is_negative, s_.op("bvneg", number), number);
  return with_sign(is_negative, pack({size, exponent_of(0)}, width, rounding));
}

Smt FloatScript::to_integer(const Smt& x, unsigned width, bool is_signed) {
  const Parts parts = unpack(x);
  const Smt mantissa = s_.resize(parts.mantissa, parts.mantissa.width + width + 1);
  const Smt whole =
      s_.choose(s_.top_bit(parts.exponent), s_.shift("bvlshr", mantissa, s_.op("bvneg", parts.exponent)),
                s_.shift("bvshl", mantissa, parts.exponent));
  const UInt128 end = UInt128{1} << (is_signed ? width - 1 : width);
  const Smt is_huge = s_.any(classify("is_inf", x), s_.test("bvsgt", parts.exponent, width));
  const Smt saturates = s_.any(is_huge, s_.test("bvuge", whole, end));
  const Smt size = s_.resize(whole, width);
  const Smt zero = Script::number(width, 0);
  const Smt below = is_signed ? s_.choose(saturates, Script::number(width, end), s_.op("bvneg", size)) : zero;
  const Smt above = s_.choose(saturates, Script::number(width, end - 1), size);
  return s_.choose(classify("is_nan", x), zero, s_.choose(s_.top_bit(x), below, above));
}

Smt FloatScript::ldexp(const Smt& x, const Smt& exponent) {
  constexpr int kFar = 4096;
  const Smt wide = s_.resize(exponent, std::max(exponent.width, kExponentWidth), true);
  const Smt far = Script::number(wide.width, kFar);
  const Smt scale = s_.choose(s_.test("bvsgt", wide, far), exponent_of(kFar),
                              s_.choose(s_.test("bvslt", wide, s_.op("bvneg", far)), exponent_of(-kFar),
                                        s_.resize(wide, kExponentWidth)));
  const Parts parts = unpack(x);
  return in_place_of(
      x, pack({parts.mantissa, s_.op("bvadd", parts.exponent, scale)}, x.width, Rounding::kNearestEven));
}

Smt FloatScript::frexp_exponent(const Smt& x) {
  const Parts parts = unpack(x);
  return s_.choose(s_.any(classify("is_normal", x), classify("is_denormal", x)),
                   s_.op("bvadd", parts.exponent, s_.resize(s_.bit_length(parts.mantissa), kExponentWidth)),
                   exponent_of(0));
}

Smt FloatScript::approximate(std::string_view function, const Smt& x) {
  return abstractly(fmt::format("approximate {}", function), {x});
}

}  // namespace remir::prove
