#pragma once

#include <memory>
#include <span>

#include "engine/expr/value.h"
#include "engine/match/registry.h"

namespace remir {

// What answers an `extern` of the rules. One is made for each step and function, on its first call. It
// changes nothing: work that does is a Pass of its own, which an earlier step runs.
class ExternAnalysis {
 public:
  virtual ~ExternAnalysis() = default;
  // Match::bound and Match::instr open handles, and Match::keep makes one.
  virtual Value call(Match& match, std::span<const Value> arguments) = 0;
};

// The ExternFactory of a class that is made from the function.
template <class Analysis>
std::unique_ptr<ExternAnalysis> make_analysis(Function& function) {
  return std::make_unique<Analysis>(function);
}

// That of an `extern` which keeps nothing between its calls.
template <Value (*kAnswer)(Match&, std::span<const Value>)>
std::unique_ptr<ExternAnalysis> plain_extern(Function& /*function*/) {
  struct Plain final : ExternAnalysis {
    Value call(Match& match, std::span<const Value> arguments) override { return kAnswer(match, arguments); }
  };
  return std::make_unique<Plain>();
}

}  // namespace remir
