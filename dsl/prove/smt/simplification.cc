#include <algorithm>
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
