#include "dsl/authoring/suite/test_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "dsl/authoring/suite/expectation.h"
#include "dsl/authoring/suite/expected_keys.h"
#include "dsl/authoring/suite/known_names.h"
#include "dsl/authoring/suite/miss.h"
#include "dsl/interpret/interpreter.h"
#include "engine/base/text.h"
#include "engine/mir/live_in_inference.h"
#include "engine/mir/opaque.h"
#include "engine/mir/snippet.h"
#include "engine/strategy/rule_pass.h"
#include "engine/strategy/rule_runner.h"
#include "engine/validate/validate.h"

namespace remir {
namespace {

constexpr size_t kMostMissesShown = 3;

class Recorder : public RewriteObserver {
 public:
  Recorder(Coverage& coverage, bool tries_all) : coverage_(coverage), tries_all_(tries_all) {}

  bool wants_near_misses() const override { return tries_all_; }

  void stopped(const Function& function, const Instr& root, const RuleEntry& rule,
               const Stop& stop) override {
    Miss miss(function, root, rule, stop);
    trace += fmt::format("line {}: {} stops at {} ({})\n", miss.line, rule.name, stop.label, stop.rank);
    if (miss.rule != nullptr && !miss.is_refusal()) coverage_.refused(*miss.rule, stop.rank);
    std::vector<Miss>& best = furthest[rule.name];
    if (!best.empty() && best[0].reach() > miss.reach()) return;
    if (!best.empty() && best[0].reach() < miss.reach()) best.clear();
    if (std::ranges::none_of(best, [&](const Miss& each) { return each.stop.label == stop.label; }))
      best.push_back(std::move(miss));
  }

  void fired(const Function& function, const Instr& root, const RuleEntry& rule,
             std::span<const Function::Change> /*changes*/) override {
    trace += fmt::format("line {}: {} fires\n", line_of(function, root), rule.name);
    if (rule_of(rule) != nullptr) coverage_.fired(*rule_of(rule));
  }

  // By rule. Several refusals can be equally far.
  std::map<std::string_view, std::vector<Miss>> furthest;
  std::string trace;  // how each attempt ended

 private:
  Coverage& coverage_;
  bool tries_all_;
};

// A test on one CPU. Its steps throw InputError if the test itself is wrong.
class Trial {
 public:
  Trial(const RuleTest& test, const SnippetOptions& options, std::span<const Pass* const> passes,
        const Registry& registry, bool tries_all)
      : test_(test),
        options_(options),
        passes_(passes),
        given_(*test.file, test.given, options),
        recorder_(result_.coverage, tries_all),
        run_{.registry = &registry, .observer = &recorder_} {}

  TestResult run() {
    run_passes();
    if (test_.outcome == RuleTest::kFailsWith) {
      check_failure();
    } else if (test_.outcome == RuleTest::kStopsAt) {
      check_stop();
    } else if (failure_) {
      fail(TestResult::kWrongFailure, *failure_);
    } else if (test_.outcome == RuleTest::kExpect) {
      check_expectation();
    } else if (is_changed()) {
      fail_as_unwanted();
    }
    if (result_.verdict == TestResult::kPassed && test_.outcome != RuleTest::kFailsWith && !is_changed())
      require_no_slip_in_opcodes(given_.function());
    if (!failure_ && given_.function().is_changed()) check_form();
    result_.fired = std::move(run_.fired);
    return std::move(result_);
  }

  // All that the passes did, once it has run.
  std::string history() const {
    return recorder_.trace + (failure_ ? "the pass fails\n" : given_.document());
  }

 private:
  void run_passes() {
    Function& function = given_.function();
    if (!function.subtarget().is_supported()) {
      throw InputError(*test_.file, test_.source.substr(0, 4),
                       "the test's triple, CPU and features name no supported machine");
    }
    require_known_names(given_);
    warn_of(given_);
    std::vector<Diagnostic> faults = find_faults(function, Scrutiny::kFragment);
    if (std::ranges::count(faults, Severity::kError, &Diagnostic::severity) != 0)
      throw InputError(std::move(faults));
    was_legal_ = faults.empty();
    std::ranges::move(faults, std::back_inserter(result_.diagnostics));
    before_ = given_.body();
    renumbered_before_ = canonical_body(function);
    try {
      for (const Pass* pass : passes_) run_pass(*pass, function, run_);
    } catch (const RefusedError& error) {
      failure_ = error.diagnostics().front().message;
      is_refused_ = true;
    } catch (const InputError& error) {
      failure_ = error.diagnostics().front().message;
    }
  }

  void warn_of(const Snippet& snippet) {
    std::ranges::copy(snippet.warnings(), std::back_inserter(result_.diagnostics));
    for (const Instr* instr : snippet.function().opaque_instrs())
      result_.diagnostics.push_back(opaque_warning(snippet.function(), *instr));
  }

  bool is_changed() const {
    return !run_.fired.empty() || canonical_body(given_.function()) != renumbered_before_;
  }

  void fail(TestResult::Verdict verdict, std::string note) {
    result_.verdict = verdict;
    result_.notes.push_back(std::move(note));
  }

  std::string what_fired() const {
    std::string names;
    for (const auto& [name, count] : run_.fired)
      names += fmt::format("{}{}{}", names.empty() ? "" : ", ", name,
                           count == 1 ? "" : fmt::format(" ({} times)", count));
    return names.empty() ? "the pass changed the function" : names + " fired";
  }

  void fail_as_unwanted() {
    fail(TestResult::kUnwantedMatch, what_fired());
    result_.as_written = {before_, given_.body()};
  }

  void note_misses(bool also_in_pattern) {
    std::vector<const Miss*> misses;
    for (const auto& [name, best] : recorder_.furthest) {
      if (also_in_pattern || best[0].stage != Miss::kInPattern) misses.push_back(best.data());
    }
    std::ranges::sort(misses, std::greater(), &Miss::reach);
    misses.resize(std::min(misses.size(), kMostMissesShown));
    for (const Miss* miss : misses) result_.notes.push_back(located(*miss));
    for (const Diagnostic& warning : run_.warnings) result_.notes.push_back(warning.message);
  }

  static std::string located(const Miss& miss) {
    return miss.line == 0 ? miss.text() : fmt::format("line {} {}", miss.line, miss.text());
  }

  void check_expectation() {
    const bool is_document = is_whole_document(test_.expected);
    if (is_changed() || (is_document && given_.function().is_changed()))
      result_.better_expectation = is_document ? given_.document() : given_.body();
    std::optional<Snippet> expected;
    try {
      expected.emplace(*test_.file, test_.expected, options_);
      require_known_names(*expected);
    } catch (const InputError& error) {
      result_.verdict = TestResult::kBadTest;
      if (result_.better_expectation) result_.update = {body_edit(test_, nullptr, given_)};
      std::ranges::copy(error.diagnostics(), std::back_inserter(result_.diagnostics));
      return;
    }
    KeyComparison keys =
        is_document ? compare_keys(*expected, given_, line_ending_of(test_)) : KeyComparison();
    const TestResult::Texts headers{keys.expected + listed_headings(test_, expected->function()),
                                    keys.actual + listed_headings(test_, given_.function())};
    TestResult::Texts renumbered{headers.expected + canonical_body(expected->function()),
                                 headers.actual + canonical_body(given_.function())};
    if (renumbered.expected == renumbered.actual) return;
    warn_of(*expected);
    if (!result_.better_expectation) {
      fail(TestResult::kMissedMatch,
           recorder_.furthest.empty() ? "no instruction has the opcode of a rule's root" : "no rule fired");
    } else {
      result_.update = std::move(keys.edits);
      result_.update.push_back(body_edit(test_, &*expected, given_));
      fail(canonical_body(expected->function()) == renumbered_before_ && is_changed()
               ? TestResult::kUnwantedMatch
               : TestResult::kWrongResult,
           what_fired());
    }
    note_misses(!result_.better_expectation);
    result_.renumbered = std::move(renumbered);
    result_.as_written = {headers.expected + expected->body(), headers.actual + given_.body()};
  }

  void require_rule(std::string_view name) const {
    const std::vector<std::string_view> known = rule_names(passes_, *run_.registry);
    if (std::ranges::count(known, name) != 0) return;
    throw InputError(*test_.file, name,
                     fmt::format("this test runs no rule '{}'{}", name, did_you_mean(name, known)));
  }

  void check_stop() {
    std::string_view label = test_.expected;
    const std::string_view name = take_until(label, '.');
    require_rule(name);
    if (label.empty())
      throw InputError(*test_.file, name, fmt::format("expected a label too, as in {}.match", name));
    // A `refuse` leaves the function as it was.
    if (failure_ && !is_refused_) return fail(TestResult::kWrongFailure, *failure_);
    if (is_refused_ ? run_.fired.contains(name) : is_changed()) return fail_as_unwanted();
    const std::vector<Miss>& best = recorder_.furthest[name];
    const auto is_there = [&](const Miss& miss) {
      return miss.stop.label == label || miss.stop.label.starts_with(std::string(label) + '.');
    };
    if (best.empty() ? label == "match" : std::ranges::any_of(best, is_there)) return;
    fail(TestResult::kWrongStop,
         fmt::format("expected a stop at {}, but {}", test_.expected,
                     best.empty() ? "no instruction has the opcode of the rule's root" : located(best[0])));
  }

  void check_form() {
    infer_live_ins(given_.function());
    for (const Diagnostic& fault : find_faults(given_.function(), Scrutiny::kFragment)) {
      if (fault.severity != Severity::kError && !was_legal_) continue;
      fail(TestResult::kWrongResult, "the result is not well formed: " + fault.message);
      result_.better_expectation.reset();
    }
  }

  void check_failure() {
    // A `spread` step reports a refusal as a warning.
    if (!failure_ && !run_.warnings.empty()) failure_ = run_.warnings.front().message;
    if (failure_ && failure_->find(test_.expected) != std::string::npos) return;
    fail(TestResult::kWrongFailure, fmt::format("expected a failure with \"{}\", but {}", test_.expected,
                                                failure_ ? "it was: " + *failure_ : "the pass succeeded"));
    if (!failure_) result_.as_written = {before_, given_.body()};
  }

  const RuleTest& test_;
  const SnippetOptions& options_;
  std::span<const Pass* const> passes_;
  Snippet given_;
  TestResult result_;
  Recorder recorder_;
  PassRun run_;
  std::string before_, renumbered_before_;
  std::optional<std::string> failure_;
  bool is_refused_ = false;
  bool was_legal_ = true;
};

// A compiled rule does not know which `where` line a clause is on, so only the histories judge a `stops at`.
TestResult compared(const Trial& interpreted, Trial compiled, const RuleTest& test) {
  TestResult result = compiled.run();
  if (TestResult::Texts texts{interpreted.history(), compiled.history()}; texts.expected != texts.actual)
    return {.verdict = TestResult::kCompiledDiffers, .as_written = std::move(texts)};
  if (result.verdict == TestResult::kPassed || test.outcome == RuleTest::kStopsAt) return {};
  return {.verdict = TestResult::kCompiledDiffers, .notes = std::move(result.notes)};
}

TestResult merged(std::vector<TestResult> results) {
  const auto failed = std::ranges::find_if(
      results, [](const TestResult& each) { return each.verdict != TestResult::kPassed; });
  if (failed == results.end()) {
    for (const TestResult& other : std::span(results).subspan(1)) results[0].coverage.add(other.coverage);
    return std::move(results[0]);
  }
  const auto differing = std::ranges::find_if(
      results, [&](const TestResult& each) { return each.better_expectation != failed->better_expectation; });
  if (differing != results.end()) {
    failed->notes.push_back(
        fmt::format("{} gives another result, so it needs a test of its own", differing->cpu));
    failed->better_expectation.reset();
    failed->update.clear();
  }
  return std::move(*failed);
}

}  // namespace

std::string_view name_of(TestResult::Verdict verdict) {
  constexpr std::array<std::string_view, 8> kNames{
      "passed",     "missed match",  "unwanted match",       "wrong result",
      "wrong stop", "wrong outcome", "compiled differently", "bad test"};
  return kNames[verdict];
}

SnippetOptions options_of(const Target& own, const RuleTest& test, std::span<const Target* const> targets) {
  SnippetOptions options{.target = {.targets = targets, .features = test.features}};
  // Rules for `generic` hold on any machine.
  const Target& target = own.description.architectures.empty() ? *targets[0] : own;
  if (test.given.find("target triple") == std::string_view::npos)
    options.target.triple = target.description.architectures[0].view();
  std::vector<std::string_view> known;
  for (const ModeField& field : target.description.mode_fields) known.push_back(field.key.view());
  for (const auto& [key, value] : test.mode) {
    if (std::ranges::count(known, key) == 0) {
      const std::string hint = did_you_mean(key, known);
      throw InputError(*test.file, key,
                       fmt::format("a mode has no '{}'{}", key,
                                   hint.empty() ? "; its keys are those of machineFunctionInfo.mode" : hint));
    }
    if (value != "true" && value != "false") throw InputError(*test.file, value, "expected true or false");
    options.mode.emplace_back(key, value);
  }
  return options;
}

TestResult run_test(std::span<const Pass* const> passes, const Target& target, const RuleTest& test,
                    const Registry& registry, bool wants_coverage, CompiledPasses* compiled) {
  try {
    SnippetOptions options = options_of(target, test, registry.targets);
    std::vector<const Pass*> twins(passes.begin(), passes.end());
    for (const Pass*& pass : twins) pass = compiled == nullptr ? pass : &compiled->twin_of(*pass);
    std::vector<TestResult> results;
    for (const std::string_view cpu : test.cpus.empty() ? std::vector<std::string_view>(1) : test.cpus) {
      options.target.cpu = cpu;
      // Trying every rule for an opcode costs each test time by their number, and only tells why they miss.
      const bool tries_all = wants_coverage || test.outcome == RuleTest::kStopsAt;
      Trial trial(test, options, passes, registry, tries_all);
      TestResult& result = results.emplace_back(trial.run());
      if (result.verdict != TestResult::kPassed) {
        if (!tries_all) result = Trial(test, options, passes, registry, true).run();
      } else if (compiled != nullptr) {
        TestResult again = compared(trial, Trial(test, options, twins, registry, tries_all), test);
        if (again.verdict != TestResult::kPassed) result = std::move(again);
      }
      result.cpu = cpu;
    }
    return merged(std::move(results));
  } catch (const InputError& error) {
    std::vector<Diagnostic> errors = error.diagnostics();
    // The CPU and the features reach the reader as options, which have no place.
    for (Diagnostic& each : errors) {
      if (each.path.empty())
        each = Diagnostic(each.severity, *test.file, test.source.substr(0, 4), each.message);
    }
    return {.verdict = TestResult::kBadTest, .diagnostics = std::move(errors)};
  }
}

}  // namespace remir
