#include "engine/strategy/rule_pass.h"

#include <fmt/core.h>

#include <set>

#include "engine/strategy/strategies.h"

namespace remir {
namespace {

const Pass* pass_of(const Step& step) { return step.pass != nullptr ? step.pass : find_pass(step.pass_name); }

}  // namespace

std::vector<std::string_view> RulePass::rule_names() const {
  std::vector<std::string_view> names;
  std::set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const Step& step : steps_) {
    for (const RuleEntry& rule : step.rules) add(rule.name);
    if (const Pass* inner = step.strategy == Strategy::kRun ? pass_of(step) : nullptr)
      std::ranges::for_each(inner->rule_names(), add);
  }
  return names;
}

void RulePass::run(Function& function, PassRun& run) const {
  std::optional<Rewriter> rewriter;
  std::optional<RuleRunner> runner;
  for (const Step& step : steps_) {
    if (run.rewrites_left == 0) return;
    if (step.strategy == Strategy::kRun) {
      const Pass* inner = pass_of(step);
      if (inner == nullptr)
        throw InputError(
            fmt::format("the pass '{}' runs '{}', which this program does not have", name_, step.pass_name));
      // It may change what a Rewriter takes as fixed.
      runner.reset();
      rewriter.reset();
      inner->run(function, run);
      continue;
    }
    if (!runner) runner.emplace(rewriter.emplace(function, run), steps_);
    rewriter->begin_step(step);
    switch (step.strategy) {
      case Strategy::kFixpoint: run_to_fixpoint(*runner); break;
      case Strategy::kSpread: run_spread(*runner); break;
      case Strategy::kFinishSelection: finish_selection(*rewriter); break;
      default: run_once(*runner, step.strategy == Strategy::kBottomUp);
    }
  }
}

}  // namespace remir
