#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dsl/prove/smt/float_script.h"
#include "dsl/prove/smt/script.h"
#include "dsl/prove/smt/term.h"

namespace remir::prove {

// Writes terms into a script. An integer is a signed vector that is just wide enough.
class Translation {
 public:
  explicit Translation(Script& script) : s_(script), floats_(script) {}

  // Asserts that it is defined and true.
  void require(Term condition);
  // Of a term below one that was required.
  const Smt& name_of(Term term) const { return done_.at(term).value; }

 private:
  struct Translated {
    Smt value;
    Smt defined;
  };

  Smt translate(Term term);
  Smt primitive(Term term);
  Smt operator_on(std::string_view name, Term a, Term b);
  Smt integer_operator(std::string_view name, const Smt& a, const Smt& b);
  Smt multiplicative(std::string_view name, const Smt& a, const Smt& b);
  Smt comparison(std::string_view name, Term a, Term b);
  Smt shift(std::string_view name, Term value, Term by);
  Smt number_function(std::string_view name, Term term);
  Smt pattern_function(std::string_view name, Term term);
  Smt float_function(std::string_view name, Term term);

  Smt pattern(Term term) {
    return term->shape.kind == Value::kBool ? s_.resize(name_of(term), 1) : name_of(term);
  }
  // The number, with bits read as unsigned.
  Smt number(Term term);
  Smt count(Term term);
  Smt coerced(Term term, ValueShape shape, Rounding rounding = Rounding::kNearestEven);
  Smt widened(Term term, unsigned width) {
    return s_.resize(pattern(term), width, term->shape.kind == Value::kInt);
  }
  Smt fits(const Smt& number, unsigned width);
  Smt narrowed(const Smt& number);
  void only_if(const Smt& condition) { defined_ = s_.all({defined_, condition}); }

  Script& s_;
  FloatScript floats_;
  std::unordered_map<Term, Translated> done_;
  Smt defined_;  // of the term in hand
};

}  // namespace remir::prove
