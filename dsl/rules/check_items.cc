#include "dsl/rules/check_items.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace remir {
namespace {

void sort_by_priority(std::vector<const Rule*>& rules) {
  std::multimap<int64_t, const Rule*, std::greater<>> sorted;
  for (const Rule* rule : rules) sorted.emplace(rule->priority, rule);
  std::ranges::transform(sorted, rules.begin(), [](const auto& entry) { return entry.second; });
}

std::vector<const Rule*> rules_of_step(const Program& program, const SourceFile& file, const Node& step) {
  std::vector<const Rule*> rules;
  std::set<const Rule*> taken;
  for (const Node* name : step.all(Syntax::kName)) {
    bool is_known = false;
    for (const auto& rule : program.rules) {
      if (rule->group != name->text && rule->name != name->text) continue;
      is_known = true;
      if (taken.insert(rule.get()).second) rules.push_back(rule.get());
    }
    if (is_known) continue;
    std::vector<std::string_view> known;
    for (const auto& rule : program.rules) known.insert(known.end(), {rule->group, rule->name});
    Place{file, *name}.fail(
        fmt::format("no group or rule is called '{}'{}", name->text, did_you_mean(name->text, known)));
  }
  sort_by_priority(rules);
  return rules;
}

std::string_view inside(const Node& delimited) {
  return delimited.source.substr(1, delimited.source.size() - 2);
}

}  // namespace

const PassDefinition* Program::find_pass(std::string_view name) const {
  const auto found = std::ranges::find(passes, name, &PassDefinition::name);
  return found == passes.end() ? nullptr : &*found;
}

PassDefinition check_pass(const Program& program, const Definition& item) {
  static const std::map<Syntax, Strategy> kStrategies{
      {Syntax::kOnce, Strategy::kOnce},         {Syntax::kBottomUp, Strategy::kBottomUp},
      {Syntax::kFixpoint, Strategy::kFixpoint}, {Syntax::kSpread, Strategy::kSpread},
      {Syntax::kRun, Strategy::kRun},           {Syntax::kFinishSelection, Strategy::kFinishSelection}};
  const Node& node = *item.node;
  PassDefinition pass{.name = node[0].source,
                      .doc = doc_comment(item.file->text(), node),
                      .file = item.file,
                      .source = node.source};
  for (const Node* step : node.all(Syntax::kStep)) {
    StepDefinition& made = pass.steps.emplace_back(
        StepDefinition{.strategy = kStrategies.at((*step)[0].kind), .source = step->source});
    made.options = {.commutes = step->find(Syntax::kCommute) != nullptr,
                    .repairs = step->find(Syntax::kRepair) != nullptr};
    if (made.strategy == Strategy::kRun) {
      made.pass = (*step)[1].source;
      if (step->find(Syntax::kSsa) != nullptr) made.options.stage = Stage::kSsa;
      if (step->find(Syntax::kAllocated) != nullptr) made.options.stage = Stage::kAllocated;
    } else {
      made.rules = rules_of_step(program, *item.file, *step);
    }
  }
  return pass;
}

PassDefinition implicit_pass(const SourceFile& file, std::string_view name, std::vector<const Rule*> rules) {
  sort_by_priority(rules);
  return {.name = name, .file = &file, .is_implicit = true, .steps = {{.rules = std::move(rules)}}};
}

void check_no_pass_runs_itself(const Program& program) {
  // A pass settles once all that it runs have; the depth is limited, as a run recurses.
  constexpr int kMaxDepth = 32;
  std::set<const PassDefinition*> settled;
  const auto unsettled_step = [&](const PassDefinition& pass) {
    return std::ranges::find_if(pass.steps, [&](const StepDefinition& step) {
      const PassDefinition* inner = step.strategy == Strategy::kRun ? program.find_pass(step.pass) : nullptr;
      return inner != nullptr && !inner->is_implicit && !settled.contains(inner);
    });
  };
  for (int depth = 0; depth < kMaxDepth && settled.size() < program.passes.size(); ++depth) {
    std::set<const PassDefinition*> next;
    for (const PassDefinition& pass : program.passes) {
      if (unsettled_step(pass) == pass.steps.end()) next.insert(&pass);
    }
    settled = std::move(next);
  }
  for (const PassDefinition& pass : program.passes) {
    if (settled.contains(&pass)) continue;
    const auto step = unsettled_step(pass);
    throw InputError(*pass.file, step == pass.steps.end() ? pass.name : step->source,
                     fmt::format("'{}' runs itself, or passes nest deeper than {}", pass.name, kMaxDepth));
  }
}

void check_step_counts(const Program& program) {
  constexpr size_t kMaxSteps = 4096;
  std::map<const PassDefinition*, size_t> counts;
  const std::function<size_t(const PassDefinition&)> count_of = [&](const PassDefinition& pass) {
    if (const auto known = counts.find(&pass); known != counts.end()) return known->second;
    size_t count = 0;
    for (const StepDefinition& step : pass.steps) {
      const PassDefinition* inner = step.strategy == Strategy::kRun ? program.find_pass(step.pass) : nullptr;
      count += inner == nullptr ? 1 : std::max<size_t>(count_of(*inner), 1);
      if (count <= kMaxSteps) continue;
      throw InputError(*pass.file, step.source,
                       fmt::format("with the passes that it runs, '{}' passes the limit of {} steps",
                                   pass.name, kMaxSteps));
    }
    return counts[&pass] = count;
  };
  for (const PassDefinition& pass : program.passes) count_of(pass);
}

RuleTest check_test(const Program& program, const Definition& item) {
  const Node& node = *item.node;
  const Description& description = program.target->description;
  RuleTest test{.name = unquoted(node[0]),
                .file = item.file,
                .source = node.source,
                .given = inside((*node.find(Syntax::kGiven))[0])};
  for (const Node* on : node.all(Syntax::kOn)) {
    for (const Node& cpu : on->children) {
      test.cpus.push_back(cpu.source);
      if (description.find_cpu(cpu.text) >= 0) continue;
      std::vector<std::string_view> known;
      for (const CpuInfo& each : description.cpus) known.push_back(each.name.view());
      Place{*item.file, cpu}.fail(fmt::format("{} has no CPU '{}'{}", description.name.view(), cpu.text,
                                              did_you_mean(cpu.text, known)));
    }
  }
  for (const Node* mode : node.all(Syntax::kMode)) {
    for (const Node& setting : mode->children) test.mode.emplace_back(setting[0].source, setting[1].source);
  }
  if (const Node* features = node.find(Syntax::kFeatures)) test.features = unquoted((*features)[0]);
  if (const Node* run = node.find(Syntax::kRun)) test.pass = (*run)[0].source;
  const Node& outcome = node.children.back();
  test.outcome_source = outcome.source;
  test.outcome = outcome.is(Syntax::kExpect)  ? RuleTest::kExpect
                 : outcome.is(Syntax::kStops) ? RuleTest::kStopsAt
                 : outcome.is(Syntax::kFails) ? RuleTest::kFailsWith
                                              : RuleTest::kUnchanged;
  if (!outcome.children.empty())
    test.expected = outcome.is(Syntax::kStops) ? outcome[0].source : inside(outcome[0]);
  return test;
}

}  // namespace remir
