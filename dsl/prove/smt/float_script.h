#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "dsl/prove/smt/script.h"
#include "engine/expr/float_format.h"

namespace remir::prove {

// The float primitives, on patterns. Only arithmetic uses Z3's theory of floats, which is slow.
class FloatScript {
 public:
  explicit FloatScript(Script& script) : s_(script) {}

  // `is_nan` and its kin, by name.
  Smt classify(std::string_view name, const Smt& x);
  Smt magnitude(const Smt& x) { return with_sign(Script::truth(false), x); }
  Smt with_sign(const Smt& is_negative, const Smt& x);
  Smt negated(const Smt& x) { return s_.op("bvxor", x, FloatFormat(x.width).sign()); }
  Smt flushed(const Smt& x);
  Smt equal(const Smt& a, const Smt& b);
  Smt less(const Smt& a, const Smt& b);
  Smt extreme(const Smt& a, const Smt& b, bool least);

  // add, sub, mul, div, fma, sqrt, and the roundings to a whole number.
  Smt arithmetic(std::string_view name, std::vector<Smt> operands);
  Smt convert(const Smt& x, unsigned width, Rounding rounding);
  Smt from_integer(const Smt& number, unsigned width, Rounding rounding);
  Smt to_integer(const Smt& x, unsigned width, bool is_signed);
  Smt ldexp(const Smt& x, const Smt& exponent);
  Smt frexp_exponent(const Smt& x);
  Smt approximate(std::string_view function, const Smt& x);

 private:
  // The magnitude of a finite number is `mantissa` times two to the `exponent`.
  struct Parts {
    Smt mantissa;
    Smt exponent;
  };

  Parts unpack(const Smt& x);
  Smt pack(const Parts& parts, unsigned width, Rounding rounding);
  // `x` with the magnitude `finite`, unless it is an infinity or a NaN.
  Smt in_place_of(const Smt& x, const Smt& finite);
  Smt canonical(const Smt& x);
  Smt is_below(const Smt& a, const Smt& b);
  std::optional<Smt> shortcut(std::string_view name, const Smt& x, const Smt& other);
  Smt whole(std::string_view name, const Smt& x);
  Smt exactly(std::string_view name, const std::vector<Smt>& operands);
  Smt abstractly(std::string_view name, std::vector<Smt> operands);

  Script& s_;
};

}  // namespace remir::prove
