#include "tools/remir/lsp/actions.h"

#include <fmt/core.h>

#include "dsl/authoring/suite/test_runner.h"
#include "tools/remir/prove/family_proofs.h"
#include "tools/remir/reports/proof_report.h"
#include "tools/remir/reports/test_report.h"

namespace remir::lsp {
namespace {

protocol::Range first_line_of(const CheckedFile& file, std::string_view item) {
  return file.positions.range_of(trim(item.substr(0, item.find_first_of("{\n"))));
}

RuleFamily family_named(const CheckedFile& file, const std::string& name) {
  RuleFamily family{file.program.get()};
  for (const auto& rule : file.program->rules) {
    if (rule->name == name && rule->file == &file.source()) family.members.push_back(rule.get());
  }
  if (family.members.empty()) throw InputError(fmt::format("this file has no rule '{}'", name));
  return family;
}

class TestTally {
 public:
  explicit TestTally(const CheckedFile& file) : file_(file) {}

  TestResult run(const RuleTest& test) { return run_test_of(files_, *file_.program, test); }

  void add(const RuleTest& test, const TestResult& result) {
    if (result.verdict == TestResult::kPassed) return void(++passed_);
    std::string message =
        fmt::format("{}{}{}\n", name_of(result.verdict), result.cpu.empty() ? "" : " on ", result.cpu);
    for (const Diagnostic& each : result.diagnostics) message += each.render();
    failures_.push_back(
        finding_at(first_line_of(file_, test.source), Severity::kError, message + detail_of(result, false)));
  }

  Report report(std::string_view subject) const {
    if (passed_ == 0 && failures_.empty())
      return {Severity::kWarning, fmt::format("{}: this file has no such test", subject)};
    return {failures_.empty() ? Severity::kNote : Severity::kError,
            fmt::format("{}: {} passed, {} failed", subject, passed_, failures_.size()), failures_};
  }

 private:
  const CheckedFile& file_;
  RuleFiles files_{built_in(), true};
  size_t passed_ = 0;
  Findings failures_;
};

Report run_one_test(const CheckedFile& file, const std::string& name) {
  TestTally tally(file);
  for (const RuleTest& test : file.program->tests) {
    if (test.name == name) tally.add(test, tally.run(test));
  }
  return tally.report(fmt::format("\"{}\"", name));
}

// The last rule above it. A broken rule fires in none of its tests, so they are also told by their place.
std::string_view rule_above(const CheckedFile& file, const RuleTest& test) {
  std::string_view name;
  for (const auto& rule : file.program->rules) {
    if (rule->file == test.file && rule->source.begin() < test.source.begin()) name = rule->name;
  }
  return name;
}

Report test_rule(const CheckedFile& file, const std::string& name) {
  family_named(file, name);
  TestTally tally(file);
  for (const RuleTest& test : file.program->tests) {
    const TestResult result = tally.run(test);
    const bool is_its_own = test.outcome == RuleTest::kStopsAt
                                ? test.expected.starts_with(name + '.')
                                : result.fired.empty() && rule_above(file, test) == name;
    if (is_its_own || result.fired.contains(name)) tally.add(test, result);
  }
  return tally.report(name);
}

Report prove_rule(const CheckedFile& file, const std::string& name) {
  const RuleFamily family = family_named(file, name);
  if (family.first().refuses) throw InputError(fmt::format("{} emits nothing to prove", name));
  Report report{.source = "proof of " + name};
  prove_families({&family, 1}, std::chrono::seconds(kSecondsToProve), 1,
                 [&](const RuleFamily&, const FamilyVerdict& result) {
                   const Exit exit = kProofOutcomes[result.verdict.kind].exit;
                   const std::string text = proof_text(family, result);
                   report.severity = exit == Exit::kDone        ? Severity::kNote
                                     : exit == Exit::kUndecided ? Severity::kWarning
                                                                : Severity::kError;
                   report.summary = text.substr(0, text.find('\n'));
                   if (exit != Exit::kDone)
                     report.findings.push_back(
                         finding_at(first_line_of(file, family.first().source), report.severity, text));
                 });
  return report;
}

}  // namespace

constexpr std::array<Action, 3> kActions{{
    {"remir.testRule", "Run its tests", [](const OutlineItem& item) { return item.keyword == "rule"; },
     test_rule},
    {"remir.proveRule", "Prove it", [](const OutlineItem& item) { return item.emits; }, prove_rule},
    {"remir.runTest", "Run this test", [](const OutlineItem& item) { return item.keyword == "test"; },
     run_one_test},
}};

}  // namespace remir::lsp
