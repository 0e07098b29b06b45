#include "dsl/prove/smt/translation.h"

#include <algorithm>
#include <map>
#include <string>

#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

unsigned stored_width(ValueShape shape) {
  if (shape.kind == Value::kBool) return 0;
  return shape.kind == Value::kFloat ? FloatFormat(shape.width).width : shape.width;
}

Smt literal(const Value& value) {
  if (value.kind() == Value::kBool) return Script::truth(value.is_true());
  if (value.kind() != Value::kInt)
    return Script::number(std::max(stored_width(type_of(value)), 1U), value.raw());
  return Script::number(bit_length(value.as_signed() < 0 ? ~value.raw() : value.raw()) + 1, value.raw());
}

std::string_view vector_operator(std::string_view name) {
  static const std::map<std::string_view, std::string_view> operators = {
      {"add", "bvadd"},     {"sub", "bvsub"},   {"mul", "bvmul"},     {"div", "bvudiv"}, {"rem", "bvurem"},
      {"bit_and", "bvand"}, {"bit_or", "bvor"}, {"bit_xor", "bvxor"}, {"min", "bvule"},  {"max", "bvuge"}};
  const auto found = operators.find(name);
  return found == operators.end() ? "" : found->second;
}

unsigned last_width(Term term) { return to_width(term->arguments.back()->constant); }

}  // namespace

// Depth first, so that the script does not depend on the order in which the terms were made.
void Translation::require(Term condition) {
  visit_new_terms(condition, done_, [&](Term term) {
    defined_ = Script::truth(!term->is_undefined());
    if (term->kind == TermNode::kPrimitive || term->kind == TermNode::kFunction) {
      for (const Term argument : term->arguments) only_if(done_.at(argument).defined);
    }
    const Smt value = translate(term);
    done_[term] = {value, defined_};
  });
  if (condition->shape.kind != Value::kBool) throw Undecided("a condition is not a truth value");
  s_.require(s_.all({done_.at(condition).defined, name_of(condition)}));
}

Smt Translation::translate(Term term) {
  const std::vector<Term>& arguments = term->arguments;
  switch (term->kind) {
    case TermNode::kConstant: return literal(term->constant);
    case TermNode::kVariable: return s_.declare(stored_width(term->shape));
    case TermNode::kKnown: return done_.at(arguments[0]).defined;
    case TermNode::kPrimitive: return primitive(term);
    case TermNode::kFunction: {
      std::vector<Smt> names(arguments.size());
      std::ranges::transform(arguments, names.begin(), [&](Term argument) { return name_of(argument); });
      return s_.uninterpreted(term->name, term->shape.width, names);
    }
    case TermNode::kIf: break;
  }
  if (term->is_mixed) throw Undecided("the kind of a value depends on a condition");
  const Translated& condition = done_.at(arguments[0]);
  only_if(condition.defined);
  only_if(s_.choose(condition.value, done_.at(arguments[1]).defined, done_.at(arguments[2]).defined));
  const Smt& a = name_of(arguments[arguments[1]->is_undefined() ? 2 : 1]);
  const Smt& b = name_of(arguments[arguments[2]->is_undefined() ? 1 : 2]);
  if (a.width == b.width) return s_.choose(condition.value, a, b);
  const unsigned width = std::max(a.width, b.width);
  return s_.choose(condition.value, s_.resize(a, width, true), s_.resize(b, width, true));
}

Smt Translation::number(Term term) {
  const Smt bits = pattern(term);
  return term->shape.kind == Value::kInt ? bits : s_.resize(bits, bits.width + 1);
}

Smt Translation::count(Term term) {
  if (term->shape.kind == Value::kInt && !term->is_constant()) only_if(s_.no(s_.top_bit(name_of(term))));
  return pattern(term);
}

Smt Translation::fits(const Smt& number, unsigned width) {
  if (number.width <= width) return Script::truth(true);
  return s_.test("=", s_.resize(s_.resize(number, width), number.width, true), number);
}

Smt Translation::narrowed(const Smt& number) {
  only_if(fits(number, 128));
  return s_.resize(number, std::min(number.width, 128U));
}

Smt Translation::coerced(Term term, ValueShape shape, Rounding rounding) {
  if (term->is_constant() && rounding == Rounding::kNearestEven)
    return literal(coerce(term->constant, shape));
  if (shape.kind == Value::kInt) return number(term);
  const unsigned width = stored_width(shape);
  if (shape.kind == Value::kBits) return widened(term, width);
  if (is_integer(term->shape.kind)) return floats_.from_integer(number(term), width, rounding);
  return term->shape.width == shape.width ? name_of(term) : floats_.convert(name_of(term), width, rounding);
}

Smt Translation::multiplicative(std::string_view name, const Smt& a, const Smt& b) {
  if (s_.precision() != Precision::kStructure || a.is_literal() || b.is_literal()) return s_.op(name, a, b);
  if (name != "bvmul") return s_.uninterpreted(name, a.width, {a, b});
  const Smt in_order = s_.test("bvule", a, b);
  return s_.uninterpreted(name, a.width, {s_.choose(in_order, a, b), s_.choose(in_order, b, a)});
}

Smt Translation::integer_operator(std::string_view name, const Smt& a, const Smt& b) {
  const bool keeps_width = name.starts_with("bit_") || name == "min" || name == "max";
  const unsigned width =
      name == "mul" ? a.width + b.width : std::max(a.width, b.width) + (keeps_width ? 0 : 1);
  const Smt x = s_.resize(a, width, true);
  const Smt y = s_.resize(b, width, true);
  if (name == "min" || name == "max")
    return s_.choose(s_.test(name == "min" ? "bvsle" : "bvsge", x, y), x, y);
  if (name != "div" && name != "rem") return narrowed(s_.op(vector_operator(name), x, y));
  only_if(s_.test("distinct", b, 0));
  const Smt quotient = narrowed(s_.op("bvsdiv", x, y));
  return name == "div" ? quotient : s_.resize(s_.op("bvsrem", x, y), b.width);
}

Smt Translation::operator_on(std::string_view name, Term a, Term b) {
  if (a->shape.kind == Value::kBool && b->shape.kind == Value::kBool && name.starts_with("bit_")) {
    return s_.test(name.substr(4), name_of(a), name_of(b));
  }
  const ValueShape shape = common_type(a->shape, b->shape);
  const Smt x = coerced(a, shape);
  const Smt y = coerced(b, shape);
  const bool is_extreme = name == "min" || name == "max";
  if (shape.kind == Value::kInt) return integer_operator(name, x, y);
  if (shape.kind == Value::kFloat) {
    return is_extreme ? floats_.extreme(x, y, name == "min") : floats_.arithmetic(name, {x, y});
  }
  if (is_extreme) return s_.choose(s_.test(vector_operator(name), x, y), x, y);
  if (name == "div" || name == "rem") only_if(s_.test("distinct", y, 0));
  if (name == "mul" || name == "div" || name == "rem") return multiplicative(vector_operator(name), x, y);
  return s_.op(vector_operator(name), x, y);
}

Smt Translation::comparison(std::string_view name, Term a, Term b) {
  if (name == "gt" || name == "ge") return comparison(name == "gt" ? "lt" : "le", b, a);
  const ValueShape shape = common_type(a->shape, b->shape);
  if (name == "eq" && (a->shape.kind == Value::kBits || b->shape.kind == Value::kBits)) {
    Smt same = s_.test("=", coerced(a, shape), coerced(b, shape));
    const Term other = a->shape.kind == Value::kBits ? b : a;
    if (other->shape.kind != Value::kInt || shape.kind != Value::kBits) return same;
    const Smt& integer = name_of(other);
    return s_.all(
        {same, s_.choose(s_.top_bit(integer), fits(integer, shape.width), fits(integer, shape.width + 1))});
  }
  if (shape.kind == Value::kFloat) {
    const Smt x = coerced(a, shape);
    const Smt y = coerced(b, shape);
    if (name == "eq") return floats_.equal(x, y);
    return name == "lt" ? floats_.less(x, y) : s_.any(floats_.less(x, y), floats_.equal(x, y));
  }
  const unsigned width = std::max(number(a).width, number(b).width);
  return s_.test(name == "eq" ? "=" : "bvs" + std::string(name), s_.resize(number(a), width, true),
                 s_.resize(number(b), width, true));
}

Smt Translation::shift(std::string_view name, Term value, Term by) {
  const Smt amount = count(by);
  if (name == "ashr") return s_.shift("bvashr", pattern(value), amount);
  if (value->shape.kind == Value::kBits)
    return s_.shift(name == "shl" ? "bvshl" : "bvlshr", name_of(value), amount);
  const Smt integer = number(value);
  if (name == "shr") return s_.shift("bvashr", integer, amount);
  if (amount.width > 7) only_if(s_.test("bvult", amount, 128));
  const unsigned most = by->is_constant() ? to_count(by->constant) : (1U << std::min(amount.width, 7U)) - 1;
  return narrowed(s_.shift("bvshl", s_.resize(integer, integer.width + most, true), amount));
}

Smt Translation::number_function(std::string_view name, Term term) {
  const Term a = term->arguments[0];
  const Smt x = pattern(a);
  const bool is_int = a->shape.kind == Value::kInt;
  if (name == "unsigned" && !is_int) return narrowed(number(a));
  const Smt is_natural = is_int ? s_.no(s_.top_bit(x)) : Script::truth(true);
  const Smt is_positive = s_.all({is_natural, s_.test("distinct", x, 0)});
  if (name == "is_pow2" || name == "is_mask") {
    const Smt neighbour = s_.op(name == "is_pow2" ? "bvsub" : "bvadd", x, 1);
    return s_.all({is_positive, s_.test("=", s_.op("bvand", x, neighbour), 0)});
  }
  if (name == "fits_signed") return fits(x, last_width(term));
  if (name == "fits_unsigned") return s_.all({is_natural, fits(number(a), last_width(term) + 1)});
  if (name == "leading_zeros") return s_.op("bvsub", Script::number(9, x.width), s_.bit_length(x));
  if (name == "trailing_zeros") {
    if (is_int) only_if(s_.test("distinct", x, 0));
    return s_.bit_length(s_.op("bvand", s_.op("bvnot", x), s_.op("bvsub", x, 1)));
  }
  only_if(name == "log2" ? is_positive : is_natural);
  if (name == "log2") return s_.op("bvsub", s_.bit_length(x), 1);
  if (name == "unsigned") return narrowed(number(a));
  return s_.resize(s_.count_ones(x), 9);
}

Smt Translation::pattern_function(std::string_view name, Term term) {
  const Term a = term->arguments[0];
  const Term last = term->arguments.back();
  Smt x = pattern(a);
  if (name == "bits" || name == "signed") return x;
  if (name == "concat") return s_.concat(x, pattern(last));
  if (name == "sext") return s_.resize(x, last_width(term), true);
  if (name == "reverse_bits") {
    Smt reversed = s_.extract(x, 0, 1);
    for (unsigned i = 1; i < x.width; ++i) reversed = s_.concat(reversed, s_.extract(x, i, 1));
    return reversed;
  }
  const Term low = term->arguments[1];
  if (name == "insert") {
    const Smt ones = Script::number(x.width, Value::bits(last->shape.width, ~UInt128{0}).raw());
    const Smt cleared = s_.op("bvand", x, s_.op("bvnot", s_.shift("bvshl", ones, count(low))));
    return s_.op("bvor", cleared, s_.shift("bvshl", widened(last, x.width), count(low)));
  }
  const bool is_int = a->shape.kind == Value::kInt;
  if (!low->is_constant() || to_count(low->constant) != 0)
    x = s_.shift(is_int ? "bvashr" : "bvlshr", x, count(low));
  return name == "bit" ? s_.test("=", s_.extract(x, 0, 1), 1) : s_.resize(x, last_width(term), is_int);
}

Smt Translation::float_function(std::string_view name, Term term) {
  const Term a = term->arguments[0];
  const Smt& x = name_of(a);
  const Smt& last = name_of(term->arguments.back());
  if (name.starts_with("is_")) return floats_.classify(name, x);
  if (name == "to_signed" || name == "to_unsigned")
    return floats_.to_integer(x, last_width(term), name == "to_signed");
  if (name == "to_float_toward_zero") return coerced(a, term->shape, Rounding::kTowardZero);
  if (name == "float" || name == "to_float" || name == "f16" || name == "f32" || name == "f64") {
    return coerced(a, term->shape);
  }
  if (name == "flush_denormal") return floats_.flushed(x);
  if (name == "copy_sign") return floats_.with_sign(s_.top_bit(last), x);
  if (name == "ldexp") return floats_.ldexp(x, last);
  if (name == "frexp_exponent") return floats_.frexp_exponent(x);
  if (name == "frexp_mantissa") return floats_.ldexp(x, s_.op("bvneg", floats_.frexp_exponent(x)));
  if (name == "approximate") return floats_.approximate(a->constant.as_word(), last);
  std::vector<Smt> operands(term->arguments.size());
  std::ranges::transform(term->arguments, operands.begin(),
                         [&](Term each) { return coerced(each, term->shape); });
  return floats_.arithmetic(name, operands);
}

Smt Translation::primitive(Term term) {
  const std::string_view name = term->primitive->spelling;
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  const Term a = term->arguments[0];
  const Term b = term->arguments.back();
  const Smt& x = name_of(a);
  if (!vector_operator(name).empty()) return operator_on(name, a, b);
  if (is("eq", "lt", "le", "gt", "ge")) return comparison(name, a, b);
  if (is("shl", "shr", "ashr")) return shift(name, a, b);
  if (is("logical_not", "bit_not")) return s_.op(x.width == 0 ? "not" : "bvnot", x);
  if (is("neg", "abs")) {
    if (a->shape.kind == Value::kFloat) return name == "neg" ? floats_.negated(x) : floats_.magnitude(x);
    const Smt wide = a->shape.kind == Value::kBits ? x : widened(a, number(a).width + 1);
    const Smt opposite = s_.op("bvneg", wide);
    return narrowed(name == "neg" ? opposite : s_.choose(s_.top_bit(wide), opposite, wide));
  }
  if (is("unsigned", "is_pow2", "is_mask", "log2", "popcount", "leading_zeros", "trailing_zeros",
         "fits_signed", "fits_unsigned")) {
    return number_function(name, term);
  }
  if (is("bits", "signed", "bit", "extract", "insert", "concat", "sext", "reverse_bits")) {
    return pattern_function(name, term);
  }
  return float_function(name, term);
}

}  // namespace remir::prove
