#pragma once

#include <optional>
#include <random>
#include <vector>

#include "dsl/prove/smt/term.h"

namespace remir::prove {

// A pattern that is often at an edge: a small or extreme integer, a special float, a single bit.
UInt128 edge_pattern(unsigned width, std::mt19937_64& random);

// Looks for values that make a condition true by trying some, which is far quicker than Z3 on floats.
class Sampler {
 public:
  explicit Sampler(Term condition);

  // Tries `start`, then values near it. What it finds is made as plain as it can be.
  std::optional<Assignment> search(const Assignment& start);

 private:
  bool holds(const Assignment& assignment);
  void simplify(Assignment& assignment);

  Term condition_;
  TermRunner runner_;
  std::vector<Term> variables_;
  std::mt19937_64 random_;
};

}  // namespace remir::prove
