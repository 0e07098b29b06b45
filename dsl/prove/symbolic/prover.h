#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "dsl/ir/program.h"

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

// The instructions that a rule matches in a counterexample, as a function that returns their results.
struct Witness {
  std::string cpu, features;
  std::vector<std::pair<std::string, std::string>> mode;  // keys of `machineFunctionInfo.mode`
  std::string given;                                      // as in a test
  size_t root = 0;                                        // how many instructions stand before it
};

// What came of rewriting a witness, and of running it before and after.
struct Confirmation {
  bool is_different = false;
  std::string detail;  // lines that give the difference; or why there is none
  std::string test;
};
using Confirm = std::function<Confirmation(const Witness&)>;

// Proves rules of one target, on one thread. See docs/proving.md.
class Prover {
 public:
  explicit Prover(const Target& target);
  ~Prover();

  // For one member of a family. It is refuted only by a counterexample that `confirm` accepts.
  Verdict prove(const Rule& rule, std::chrono::milliseconds time_limit, const Confirm& confirm);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace remir
