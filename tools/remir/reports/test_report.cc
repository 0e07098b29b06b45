#include "tools/remir/reports/test_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/remir/io/diff.h"

namespace remir {

TestResult run_test_of(RuleFiles& files, const Program& program, const RuleTest& test, bool wants_coverage,
                       CompiledPasses* compiled) {
  try {
    return run_test(files.passes_of(program, test), *program.target, test, files.registry, wants_coverage,
                    compiled);
  } catch (const InputError& error) {
    return {.verdict = TestResult::kBadTest, .diagnostics = error.diagnostics()};
  }
}

std::string diff_of(const TestResult& result, bool colour) {
  const auto hunks = [&](const TestResult::Texts& texts) {
    return diff_hunks(texts.expected, texts.actual, colour);
  };
  const std::string as_written = hunks(result.as_written);
  const std::string renumbered = hunks(result.renumbered);
  const bool renumbers =
      !renumbered.empty() &&
      (as_written.empty() || std::ranges::count(renumbered, '\n') < std::ranges::count(as_written, '\n'));
  if (!renumbers && as_written.empty()) return "";
  return fmt::format("--- expected\n+++ actual{}\n{}",
                     renumbers ? " (registers renumbered on both sides)" : "",
                     renumbers ? renumbered : as_written);
}

std::string detail_of(const TestResult& result, bool colour) {
  std::string text;
  for (const std::string& note : result.notes) text += note + '\n';
  return text + diff_of(result, colour);
}

}  // namespace remir
