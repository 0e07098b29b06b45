#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "dsl/prove/smt/term.h"

// A rule is run once for each way through its choices, on unknown values.
namespace remir::prove {

// Thrown where the rule cannot fire.
struct PathEnds {};

// Keeps the members that are in `allowed`; with none left, the path ends.
template <class Set>
void narrow(Set& members, uint64_t allowed) {
  members &= allowed;
  if (members == 0) throw PathEnds();
}

// Takes every combination of choices in turn.
class Paths {
 public:
  // A number below `count`; with none, the path ends.
  size_t choose(size_t count);
  // How many choices this path has made so far.
  size_t depth() const { return next_; }
  // Starts the next path that has the same first `kept` choices, if there is one.
  bool advance(size_t kept = 0);
  // Starts again at the first such path.
  void restart(size_t kept);

 private:
  struct Choice {
    size_t taken, count;
  };
  std::vector<Choice> choices_;
  size_t next_ = 0;
};

// What is known to hold on one path.
class Assumptions {
 public:
  explicit Assumptions(TermGraph& graph) : graph_(graph) {}

  // That `condition` is defined and has this truth.
  void add(Term condition, bool truth = true);
  // Whether it was assumed to be true or false, in just these words.
  std::optional<bool> truth_of(Term condition);
  // With the variables that have only one value left replaced by it.
  Term resolved(Term term);
  Term all();
  const Assignment& fixed() const { return fixed_; }

 private:
  void fix(Term variable, Value value);
  bool fixes_by_equality(Term condition, bool truth);

  TermGraph& graph_;
  Assignment fixed_;
  std::unordered_map<Term, Term> resolved_;
  std::vector<Term> conditions_;
};

}  // namespace remir::prove
