#include "engine/strategy/rule_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace remir {
namespace {

enum class Closeness : uint8_t { kFar, kAnyOpcodeInWhere, kInPattern, kInWhere, kRefused };

// A rule for any opcode is tried on everything, and none of its clauses says why an opcode is not selected.
Closeness closeness_of(const Stop& stop, bool names_root, const Instr& root) {
  if (stop.rank < 0) return Closeness::kFar;
  if (stop.rank == Stop::kRefusal) return Closeness::kRefused;
  if (names_root) return stop.label == "match" ? Closeness::kInPattern : Closeness::kInWhere;
  return stop.label == "match" || root.is(kGeneric) ? Closeness::kFar : Closeness::kAnyOpcodeInWhere;
}

}  // namespace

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
       finder_.find(step.tree, root,
                    observer != nullptr && observer->wants_near_misses() ? CandidateFinder::kNearMisses
                                                                         : CandidateFinder::kMayMatch)) {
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
  CandidateFinder finder(trial.facts);
  const Step* const at_hand = rewriter.step;
  Stop best;
  std::string_view closest;
  std::pair<Closeness, int> best_reach{Closeness::kFar, 0};
  for (const Step& step : pass_steps_) {
    if (step.rules.empty() || &step > at_hand || root.info == nullptr) continue;
    rewriter.step = &step;
    const std::vector<Candidate> naming = finder.find(step.tree, root, CandidateFinder::kNaming);
    for (const Candidate& candidate : finder.find(step.tree, root, CandidateFinder::kNearMisses)) {
      const RuleEntry& rule = step.rules[candidate.rule];
      if (rule.refuses || is_disabled(rule)) continue;
      trial.try_rule(rule, root, true);
      const bool names_root = std::ranges::binary_search(naming, candidate.rule, {}, &Candidate::rule);
      const std::pair reach(closeness_of(trial.furthest, names_root, root), trial.furthest.rank);
      if (reach.first == Closeness::kFar || reach <= best_reach) continue;
      best_reach = reach;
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
