#include "engine/rewrite/rule_runner.h"

#include <fmt/core.h>

#include <utility>

namespace remir {

bool RuleRunner::is_disabled(const RuleEntry& rule) const {
  return std::ranges::count(rewriter.run.disabled_rules, rule.name) != 0;
}

const RuleEntry* RuleRunner::try_rules(Instr& root) {
  if (root.info == nullptr || is_out_of_rewrites()) return nullptr;
  const Step& step = *rewriter.step;
  PassRun& run = rewriter.run;
  Function& function = rewriter.function;
  RewriteObserver* observer = run.observer;
  const Function::Checkpoint before = function.checkpoint();
  for (const auto [index, operands] :
       finder_.find(rewriter, step.tree, root, observer != nullptr && observer->wants_near_misses())) {
    const RuleEntry& rule = step.rules[index];
    if (!run.disabled_rules.empty() && is_disabled(rule)) continue;
    if (match_.try_rule(rule, root, observer != nullptr, operands)) {
      --run.rewrites_left;
      ++run.fired[run.last_rule = rule.name];
      if (observer != nullptr) observer->fired(function, root, rule, function.changes_since(before));
      return &rule;
    }
    if (!match_.failure.empty()) {
      const std::string message = std::exchange(match_.failure, "");
      if (observer != nullptr) observer->fired(function, root, rule, {});
      const std::string why = why_not(root);
      throw RefusedError(function.file(), root.source,
                         why.empty() ? message : fmt::format("{} ({})", message, why));
    }
    if (observer != nullptr && match_.furthest.rank >= 0)
      observer->stopped(function, root, rule, match_.furthest);
  }
  return nullptr;
}

std::string RuleRunner::why_not(Instr& root) {
  Match trial(rewriter);
  trial.is_dry = true;
  CandidateFinder finder;
  const Step* const at_hand = rewriter.step;
  Stop best;
  std::string_view closest;
  for (const Step& step : pass_steps_) {
    if (step.rules.empty() || &step > at_hand || root.info == nullptr) continue;
    rewriter.step = &step;
    for (const Candidate& candidate : finder.find(rewriter, step.tree, root, true)) {
      const RuleEntry& rule = step.rules[candidate.rule];
      if (rule.refuses || is_disabled(rule)) continue;
      trial.try_rule(rule, root, true);
      // Any `where` clause says more than a pattern that does not fit.
      const auto reach = [](const Stop& stop) {
        return std::pair(stop.rank >= 0 && stop.label != "match", stop.rank);
      };
      if (reach(trial.furthest) <= reach(best)) continue;
      best = trial.furthest;
      closest = rule.name;
    }
  }
  rewriter.step = at_hand;
  if (best.rank < 0) return "";
  return fmt::format("{} stops at {}{}{}", closest, best.label, best.notes.empty() ? "" : ": ",
                     best.notes.empty() ? "" : best.notes.front());
}

}  // namespace remir
