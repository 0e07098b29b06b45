#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/expr/coercion.h"
#include "engine/expr/expr.h"

namespace remir::prove {

struct TermNode;
// Equal terms of one graph are one pointer.
using Term = const TermNode*;

// An expression over unknowns.
struct TermNode {
  enum Kind : uint8_t {
    kConstant,
    kVariable,   // a truth value or bits
    kPrimitive,  // of the arguments
    kIf,
    kKnown,     // whether the argument is defined
    kFunction,  // uninterpreted: bits that depend on the name and the arguments alone
  };

  Kind kind = kConstant;
  bool is_total = true;   // it is never undefined
  bool is_mixed = false;  // a kIf whose arms differ in shape, or are words or literals
  uint32_t cases = 0;     // of a constant, or a choice between constant integers: how many
  uint32_t id = 0;
  unsigned signed_bits = 128;  // of an integer: it fits in so many, if it is defined
  ValueShape shape;
  Value constant;
  const Primitive* primitive = nullptr;
  std::string name;
  std::vector<Term> arguments;

  bool is_constant() const { return kind == kConstant; }
  bool is(bool truth) const { return constant.kind() == Value::kBool && constant.is_true() == truth; }
  bool is_undefined() const { return is_constant() && !constant.is_defined(); }
  bool applies(std::string_view spelling) const {
    return kind == kPrimitive && primitive->spelling == spelling;
  }
};

// Makes terms, and folds what is constant with the evaluator. Throws Undecided for a width that is not
// constant.
class TermGraph {
 public:
  using HostCall = std::function<Term(const Expr& call, std::vector<Term> arguments)>;

  TermGraph();

  Term constant(Value value);
  Term truth(bool value) { return truths_[value ? 1 : 0]; }
  Term integer(Int128 value);
  Term word(std::string_view text) { return constant(Value::word(text)); }
  Term undefined() { return undefined_; }
  // Width 0 makes a truth value.
  Term variable(std::string name, unsigned width);
  Term function(std::string name, unsigned width, std::vector<Term> arguments);
  Term apply(const Primitive& primitive, std::vector<Term> arguments);
  Term apply(std::string_view primitive, std::vector<Term> arguments);
  Term choose(Term condition, Term if_true, Term if_false);
  Term known(Term term);

  Term both(Term a, Term b) { return choose(a, b, truth(false)); }
  Term either(Term a, Term b) { return choose(a, truth(true), b); }
  Term negation(Term a) { return apply("logical_not", {a}); }
  // It is defined and true.
  Term holds(Term a) { return both(known(a), a); }
  Term equal(Term a, Term b) { return apply("eq", {a, b}); }
  Term extract(Term value, unsigned low, unsigned width) {
    return apply("extract", {value, integer(low), integer(width)});
  }

  // What `evaluate` would give.
  Term evaluate(const Expr& expr, std::span<Term> slots, const HostCall& host);
  // `done` starts with the replacements, and collects the terms already rebuilt.
  Term substitute(Term term, std::unordered_map<Term, Term>& done);

 private:
  struct Hash {
    size_t operator()(Term term) const;
  };
  struct Same {
    bool operator()(Term a, Term b) const;
  };

  // A primitive or a choice, and the ids of up to three arguments.
  struct Key {
    const Primitive* primitive;
    std::array<uint32_t, 3> arguments;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };

  Term intern(TermNode node);
  Term fold(const Primitive& primitive, std::vector<Term> arguments);
  Term fold_choice(Term condition, Term if_true, Term if_false);
  Term simplified(const Primitive& primitive, const std::vector<Term>& arguments);
  Term simplified_extract(Term value, unsigned low, unsigned width);
  Term simplified_concat(Term high, Term low);
  Term simplified_division(Term value, unsigned width);

  std::deque<TermNode> nodes_;
  std::unordered_set<Term, Hash, Same> index_;
  std::unordered_set<std::string> words_;
  std::unordered_map<std::string_view, Term> by_word_;
  std::unordered_map<std::string_view, const Primitive*> primitives_;
  std::unordered_map<Key, Term, KeyHash> folded_;  // every path through a rule builds much the same terms
  std::array<Term, 1025> small_integers_{};
  std::array<Term, 2> truths_{};
  Term undefined_ = nullptr;
};

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// Depth first, arguments first, over the terms that `done` lacks. `visit` adds its term to `done`.
template <class Done, class Visit>
void visit_new_terms(Term root, const Done& done, Visit visit) {
  for (std::vector<Term> open = {root}; !done.contains(root);) {
    const Term term = open.back();
    const auto waiting =
        std::ranges::find_if(term->arguments, [&](Term argument) { return !done.contains(argument); });
    if (waiting != term->arguments.end()) {
      open.push_back(*waiting);
    } else {
      open.pop_back();
      visit(term);
    }
  }
}

// Each term below `roots` once, arguments first.
std::vector<Term> terms_below(std::span<const Term> roots);

struct ById {
  bool operator()(Term a, Term b) const { return a->id < b->id; }
};
// A variable that is left out is 0.
using Assignment = std::map<Term, Value, ById>;

// The value of `variable` that has this pattern.
Value value_for(Term variable, UInt128 pattern);

// Runs terms on the evaluator. An uninterpreted function is an arbitrary fixed one.
class TermRunner {
 public:
  explicit TermRunner(std::span<const Term> roots);
  void run(const Assignment& assignment);
  // Of any term below the roots.
  Value operator[](Term term) const { return values_[position_.at(term)]; }
  const std::vector<Term>& terms() const { return terms_; }

 private:
  std::vector<Term> terms_;
  std::unordered_map<Term, uint32_t> position_;
  std::vector<uint32_t> argument_positions_;
  std::vector<Value> values_;
};

Value value_of(Term term, const Assignment& assignment);

}  // namespace remir::prove
