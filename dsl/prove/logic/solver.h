#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "dsl/prove/logic/script.h"
#include "dsl/prove/logic/term.h"

namespace remir::prove {

using Deadline = std::chrono::steady_clock::time_point;

// Throws Undecided once it has passed.
void check_deadline(Deadline deadline);

// Z3, loaded on first use so that no other command waits for it. One thread may use one solver.
class Solver {
 public:
  Solver() = default;
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  // Values for which the evaluator finds `condition` true, or nothing if there are none. Throws Undecided.
  std::optional<Assignment> satisfy(Term condition, Deadline deadline);
  // Z3's own answer, which may rest on values that an uninterpreted function does not have.
  std::optional<Assignment> ask(Term condition, Precision precision, Deadline deadline);

 private:
  std::string run(const std::string& commands);

  void* context_ = nullptr;
  bool is_pushed_ = false;
};

}  // namespace remir::prove
