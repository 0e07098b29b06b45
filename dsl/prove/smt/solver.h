#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "dsl/prove/smt/script.h"
#include "dsl/prove/smt/term.h"
#include "dsl/prove/smt/z3_session.h"

namespace remir::prove {

// One thread may use one solver.
class Solver {
 public:
  // Values for which the evaluator finds `condition` true, or nothing if there are none. Throws Undecided.
  std::optional<Assignment> satisfy(Term condition, Deadline deadline);
  // Z3's own answer, which may rest on values that an uninterpreted function does not have.
  std::optional<Assignment> ask(Term condition, Precision precision, Deadline deadline);

 private:
  Z3Session z3_;
  // A script numbers its variables, so paths and rules that differ only in names have the same one.
  std::unordered_set<std::string> unsatisfiable_;
};

}  // namespace remir::prove
