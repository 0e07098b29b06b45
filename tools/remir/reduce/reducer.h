#pragma once

#include <functional>
#include <memory>
#include <unordered_set>

#include "tools/remir/reduce/cuts.h"

namespace remir::reduce {

// Whether a dump still shows what the user is after.
using Test = std::function<bool(const Dump&)>;

// Keeps each cut whose result is smaller, no less valid, and passes the test.
class Reducer {
 public:
  Reducer(std::unique_ptr<Dump> input, Test test) : best_(std::move(input)), test_(std::move(test)) {}

  // Returns whether the cut was kept.
  bool attempt(Cut* cut, Choice choice);
  // Until no cut is kept any more, or the program is interrupted.
  void run();

  const Dump& best() const { return *best_; }
  uint64_t tests() const { return tests_; }

 private:
  bool exhaust(Cut* cut);

  std::unique_ptr<Dump> best_;
  Test test_;
  std::unordered_set<size_t> tried_;  // hashes of texts
  uint64_t tests_ = 0;
};

}  // namespace remir::reduce
