#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/prove/smt/term.h"

namespace remir::prove {
namespace {

bool is_always_below(Term number, unsigned end) {
  if (!number->applies("unsigned") || !number->is_total) return false;
  const ValueShape shape = number->arguments[0]->shape;
  return shape.kind == Value::kBits && shape.width < 8 && 1U << shape.width <= end;
}

struct Bounds {
  Int128 least, most;
};

// Of an integer that is always defined, and far from overflow.
Bounds bounds_of(Term number) {
  if (number->is_constant()) return {number->constant.as_signed(), number->constant.as_signed()};
  const Int128 end = Int128{1} << (number->signed_bits - 1);
  const std::vector<Term>& parts = number->arguments;
  if (number->applies("unsigned") && parts[0]->shape.kind == Value::kBits) return {0, end - 1};
  const auto is_integer = [](Term term) { return term->shape.kind == Value::kInt; };
  if ((!number->applies("add") && !number->applies("sub")) || !std::ranges::all_of(parts, is_integer))
    return {-end, end - 1};
  const Bounds a = bounds_of(parts[0]);
  const Bounds b = bounds_of(parts[1]);
  return number->applies("add") ? Bounds{a.least + b.least, a.most + b.most}
                                : Bounds{a.least - b.most, a.most - b.least};
}

// The outcome of a comparison of integers whose bounds keep them apart.
std::optional<bool> by_bounds(std::string_view name, Term a, Term b) {
  constexpr unsigned kWidest = 100;
  const auto is_bounded = [](Term term) {
    return term->shape.kind == Value::kInt && term->is_total && term->signed_bits <= kWidest;
  };
  if (!is_one_of(name, {"eq", "lt", "le", "gt", "ge"}) || !is_bounded(a) || !is_bounded(b))
    return std::nullopt;
  const Bounds left = bounds_of(a);
  const Bounds right = bounds_of(b);
  if (left.most < right.least) return name == "lt" || name == "le";
  if (left.least > right.most) return name == "gt" || name == "ge";
  if (left.least == right.most && (name == "lt" || name == "ge")) return name == "ge";
  return std::nullopt;
}

// Whether the low bits of an integer follow from those of its operands. Z3 orders and cancels the terms of a
// sum only if they have one width.
bool wraps_alike(Term number) {
  const auto is_integer = [](Term term) { return term->shape.kind == Value::kInt; };
  if (number->kind != TermNode::kPrimitive || !number->is_total || !is_integer(number) ||
      !std::ranges::all_of(number->arguments, is_integer))
    return false;
  return is_one_of(number->primitive->spelling, {"add", "sub", "neg", "bit_and"}) ||
         (number->applies("mul") && std::ranges::any_of(number->arguments, &TermNode::is_constant));
}

}  // namespace

// Enough to make both sides of most rules one term, which needs no solver.
Term TermGraph::simplified(const Primitive& primitive, const std::vector<Term>& arguments) {
  const std::string_view name = primitive.spelling;
  const Term a = arguments[0];
  const Term b = arguments.back();
  const bool is_bits = a->shape.kind == Value::kBits;
  if (name == "bits" && is_bits) return a;
  if (name == "bits" && a->applies("float")) return a->arguments[0];
  if (name == "float" && a->shape.kind == Value::kFloat) return a;
  if (name == "float" && a->applies("bits") && a->arguments[0]->shape.kind == Value::kFloat)
    return a->arguments[0];
  if (name == "logical_not" && a->applies(name)) return a->arguments[0];
  if (name == "eq" && a == b && a->shape.kind != Value::kFloat)
    return choose(known(a), truth(true), undefined());
  if (const std::optional<bool> outcome = by_bounds(name, a, b)) return truth(*outcome);
  if (name == "ne") return negation(equal(a, b));
  if (name == "trunc" || name == "zext") return extract(a, 0, to_width(b->constant));
  if (name == "extract" && arguments[1]->is_constant()) {
    return simplified_extract(a, to_count(arguments[1]->constant), to_width(b->constant));
  }
  if (name == "concat") return simplified_concat(a, b);
  if (name == "bit" && a->applies("concat") && b->is_constant() && to_count(b->constant) >= 0) {
    if (const Term bit = extract(a, to_count(b->constant), 1); bit->is_constant())
      return apply(primitive, {bit, integer(0)});
  }
  if (name == "bit" && a->applies("insert") && a->arguments[1] == b && a->arguments[0]->is_total &&
      a->arguments[2]->shape.kind == Value::kBool && is_always_below(b, a->shape.width)) {
    return a->arguments[2];
  }
  // A solver that works on bits does not find these identities in time.
  if (name == "rem" && is_bits && a->shape == b->shape)
    return apply("sub", {a, apply("mul", {apply("div", {a, b}), b})});
  if (name == "popcount" && is_bits && a->applies("bit_not"))
    return apply("sub", {integer(a->shape.width), apply(primitive, a->arguments)});
  const bool commutes = is_one_of(name, {"add", "mul", "bit_and", "bit_or", "bit_xor", "eq", "min", "max"});
  return commutes && a->id > b->id ? apply(primitive, {b, a}) : nullptr;
}

Term TermGraph::simplified_extract(Term value, unsigned low, unsigned width) {
  if (low == 0 && width == value->shape.width) return apply("bits", {value});
  if (value->applies("extract") && value->arguments[1]->is_constant() && low + width <= value->shape.width) {
    return extract(value->arguments[0], low + to_count(value->arguments[1]->constant), width);
  }
  const bool is_number = value->applies("signed") || value->applies("unsigned");
  if (is_number && value->is_total && low + width <= value->arguments[0]->shape.width)
    return extract(value->arguments[0], low, width);
  if (low == 0 && wraps_alike(value)) {
    std::vector<Term> operands = value->arguments;
    for (Term& operand : operands) operand = extract(operand, 0, width);
    return apply(*value->primitive, std::move(operands));
  }
  if (value->applies("concat")) {
    const Term high = value->arguments[0];
    const Term rest = value->arguments[1];
    if (low + width <= rest->shape.width && high->is_total) return extract(rest, low, width);
    if (low >= rest->shape.width && rest->is_total) return extract(high, low - rest->shape.width, width);
    if (value->is_total && low + width <= value->shape.width) {
      const unsigned below = rest->shape.width - low;
      return apply("concat", {extract(high, 0, width - below), extract(rest, low, below)});
    }
  }
  const auto is_widened = [&](Term factor) {
    return factor->applies("extract") && factor->arguments[0]->shape.kind == Value::kBits &&
           factor->arguments[0]->shape.width <= width;
  };
  if (low == 0 && width < value->shape.width && value->applies("mul") &&
      std::ranges::all_of(value->arguments, is_widened))
    return apply("mul", {extract(value->arguments[0], 0, width), extract(value->arguments[1], 0, width)});
  return low == 0 && (value->applies("div") || value->applies("rem")) ? simplified_division(value, width)
                                                                      : nullptr;
}

// A row of pieces has one form, however it was put together: it nests to the right, and neighbours are
// joined.
Term TermGraph::simplified_concat(Term high, Term low) {
  if (high->applies("concat"))
    return apply("concat", {high->arguments[0], apply("concat", {high->arguments[1], low})});
  const Term next = low->applies("concat") ? low->arguments[0] : low;
  const auto start_of = [](Term piece) {
    return piece->applies("extract") && piece->arguments[1]->is_constant()
               ? to_count(piece->arguments[1]->constant)
               : -1;
  };
  const bool are_neighbours = start_of(next) >= 0 &&
                              std::cmp_equal(start_of(high), start_of(next) + next->shape.width) &&
                              high->arguments[0] == next->arguments[0];
  if (!are_neighbours) return nullptr;
  const Term joined = extract(next->arguments[0], start_of(next), high->shape.width + next->shape.width);
  return next == low ? joined : apply("concat", {joined, low->arguments[1]});
}

// The low bits of a signed quotient or remainder, by the unsigned quotient of the magnitudes.
Term TermGraph::simplified_division(Term value, unsigned width) {
  const auto is_signed_word = [&](Term term) {
    return term->applies("signed") && term->arguments[0]->shape == ValueShape{Value::kBits, width};
  };
  if (width >= 128 || !std::ranges::all_of(value->arguments, is_signed_word)) return nullptr;
  const Term a = value->arguments[0]->arguments[0];
  const Term b = value->arguments[1]->arguments[0];
  const Term size = apply("div", {apply("abs", {a}), apply("abs", {b})});
  const Term quotient =
      choose(apply("bit", {apply("bit_xor", {a, b}), integer(width - 1)}), apply("neg", {size}), size);
  return value->applies("div") ? quotient : apply("sub", {a, apply("mul", {quotient, b})});
}

}  // namespace remir::prove
