// shipped_evidence EVIDENCE (FOLDER/ | --print)
// Checks the evidence of a folder of passes against its rules, or prints that of all anew.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/base/source_file.h"
#include "tools/dev/proofs/test_runs.h"
#include "tools/remir/prove/family_proofs.h"

namespace remir {
namespace {

// A rule is only recorded as proved if that is quick. What is recorded gets time enough for a slow, busy
// machine.
constexpr std::chrono::seconds kTimeToRecord{10};
constexpr std::chrono::seconds kTimeToCheck{1800};

// The evidence is read, and not linked, so that a new line of it proves only its own folder again.
std::string line_of(const Rule& rule, std::string_view mark) {
  return fmt::format("{} {} {}\n", rule.file->path(), rule.name, mark);
}

bool has_mark(std::string_view evidence, const Rule& rule, std::string_view mark) {
  return evidence.find(line_of(rule, mark)) != std::string_view::npos;
}

int print(const std::vector<RuleFamily>& families, const TestRuns& runs, std::string_view evidence) {
  for (const auto& [test, difference] : runs.differences) fmt::print(stderr, "{}{}", test, difference);
  std::set<std::string> lines;
  for (const bool was_proved : {false, true}) {
    std::vector<RuleFamily> some = families;
    std::erase_if(some, [&](const RuleFamily& family) {
      return has_mark(evidence, family.first(), "proved") != was_proved;
    });
    prove_families(some, was_proved ? kTimeToCheck : kTimeToRecord, 0,
                   [&](const RuleFamily& family, const FamilyVerdict& result) {
                     const Rule& rule = family.first();
                     const bool is_proved = result.verdict.kind == Verdict::kProved;
                     fmt::print(stderr, "{} {}, {:.1f} s: {}\n{}", rule.file->path(), rule.name,
                                result.seconds, is_proved ? "proved" : result.verdict.detail,
                                result.verdict.test);
                     const std::string_view otherwise = runs.verifies(rule) ? "verified" : "neither";
                     lines.insert(line_of(rule, is_proved ? "proved" : otherwise));
                   });
  }
  for (const std::string& line : lines) fmt::print("{}", line);
  return 0;
}

int check(std::vector<RuleFamily> families, const TestRuns& runs, std::string_view evidence) {
  std::vector<std::string> faults;
  faults.reserve(runs.differences.size());
  for (const auto& [test, difference] : runs.differences) faults.push_back(test + difference);
  const auto fault = [&](const Rule& rule, std::string_view what) {
    faults.push_back(fmt::format("{}: {} {}\n", rule.file->path(), rule.name, what));
  };
  // A rule that is not recorded yet has to be verified or proved.
  std::erase_if(families, [&](const RuleFamily& family) {
    const Rule& rule = family.first();
    const auto is_marked = [&](std::string_view mark) { return has_mark(evidence, rule, mark); };
    if (is_marked("neither")) fault(rule, "is recorded as neither proved nor verified");
    if (is_marked("verified") && !runs.verifies(rule))
      fault(rule, "is recorded as verified, but no test verifies it");
    return !is_marked("proved") && (is_marked("verified") || is_marked("neither") || runs.verifies(rule));
  });
  prove_families(families, kTimeToCheck, 0, [&](const RuleFamily& family, const FamilyVerdict& result) {
    if (result.verdict.kind != Verdict::kProved)
      fault(family.first(), "is not proved: " + result.verdict.detail);
  });
  for (const std::string& each : faults) fmt::print("{}", each);
  fmt::print("{} rules were to be proved; {} faults\n", families.size(), faults.size());
  return faults.empty() ? 0 : 1;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 2) throw InputError("usage: shipped_evidence EVIDENCE (FOLDER/ | --print)");
  const auto evidence = SourceFile::open(arguments[0]);
  const bool prints = arguments[1] == "--print";
  const std::string folder = prints ? "" : arguments[1];
  RuleSelection selection;
  for (const ShippedFile& file : built_in().files) {
    if (file.path.starts_with(folder)) selection.add_shipped(file);
  }
  if (selection.families.empty()) throw InputError("there are no rules in passes/" + folder);
  const TestRuns runs = run_shipped_tests(folder);
  return prints ? print(selection.families, runs, evidence->text())
                : check(selection.families, runs, evidence->text());
}

}  // namespace
}  // namespace remir

int main(int count, char** arguments) {
  try {
    return remir::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
  }
}
