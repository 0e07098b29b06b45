#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "dsl/rules/program.h"

namespace remir {

struct Verdict {
  enum Kind : uint8_t {
    kProved,
    kNeverFires,  // nothing satisfies its pattern and its `where`
    kUndecided,
    kRefuted,
  };

  Kind kind = kProved;
  std::string detail;  // the cause, or the counterexample's values, a line for each
  std::string test;    // the counterexample, to paste beside the rule
};

// Proves rules of one target, on one thread. See docs/proving.md.
class Prover {
 public:
  explicit Prover(const Target& target);
  ~Prover();

  // For one member of a family.
  Verdict prove(const Rule& rule, std::chrono::milliseconds time_limit);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace remir
