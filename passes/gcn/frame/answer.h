#pragma once

#include <memory>
#include <span>
#include <utility>

#include "engine/match/extern_analysis.h"

namespace remir::gcn {

// An `extern` that looks at the function once, and then always gives the same.
template <auto kSurvey, auto kAnswer>
std::unique_ptr<ExternAnalysis> answer_from(Function& function) {
  class Answer final : public ExternAnalysis {
   public:
    explicit Answer(const Function& surveyed) : facts_(kSurvey(surveyed)) {}
    Value call(Match& match, std::span<const Value> /*arguments*/) override { return kAnswer(match, facts_); }

   private:
    decltype(kSurvey(std::declval<const Function&>())) facts_;
  };
  return std::make_unique<Answer>(function);
}

}  // namespace remir::gcn
