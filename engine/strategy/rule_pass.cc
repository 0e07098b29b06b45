#include "engine/strategy/rule_pass.h"

#include <fmt/core.h>

#include <set>

#include "engine/analysis/ssa.h"
#include "engine/strategy/strategies.h"

namespace remir {
namespace {

const Pass* pass_of(const Step& step, const Registry* registry) {
  return step.pass != nullptr || registry == nullptr ? step.pass : registry->find_pass(step.pass_name);
}

bool is_at(Stage stage, const Function& function) {
  if (stage == Stage::kSsa) return function.has_virtual_operands() && is_in_ssa(function);
  return stage == Stage::kAny || !function.has_virtual_operands();
}

}  // namespace

std::vector<std::string_view> rule_names(std::span<const Pass* const> passes, const Registry& registry) {
  std::vector<std::string_view> names;
  std::set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const Pass* pass : passes) {
    for (const Step& step : pass->steps) {
      for (const RuleEntry& rule : step.rules) add(rule.name);
      if (const Pass* inner = step.strategy == Strategy::kRun ? pass_of(step, &registry) : nullptr)
        std::ranges::for_each(rule_names({&inner, 1}, registry), add);
    }
  }
  return names;
}

void run_pass(const Pass& pass, Function& function, PassRun& run) {
  if (pass.transform != nullptr) return pass.transform(function, run);
  std::optional<Rewriter> rewriter;
  std::optional<RuleRunner> runner;
  for (const Step& step : pass.steps) {
    if (run.rewrites_left == 0) return;
    if (step.strategy == Strategy::kRun) {
      const Pass* inner = pass_of(step, run.registry);
      if (inner == nullptr)
        throw InputError(fmt::format("the pass '{}' runs '{}', which this program does not have", pass.name,
                                     step.pass_name));
      if (!is_at(step.options.stage, function)) continue;
      // It may change what a Rewriter takes as fixed.
      runner.reset();
      rewriter.reset();
      run_pass(*inner, function, run);
      continue;
    }
    if (!runner) runner.emplace(rewriter.emplace(function, run), pass.steps);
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
