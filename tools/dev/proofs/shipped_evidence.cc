// Checks evidence/shipped.txt against the shipped rules, or with --print writes it anew.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "tools/dev/proofs/test_runs.h"
#include "tools/remir/evidence/evidence.h"
#include "tools/remir/prove/family_proofs.h"

namespace remir {
namespace {

// A rule is only recorded as proved if that is quick. What is recorded gets time enough for a slow, busy
// machine.
constexpr std::chrono::seconds kTimeToRecord{10};
constexpr std::chrono::seconds kTimeToCheck{1800};

bool is_recorded_as_proved(const RuleFamily& family) {
  return evidence_for(family.first()) == Evidence::kProved;
}

int print(const std::vector<RuleFamily>& families, const TestRuns& runs) {
  for (const auto& [test, difference] : runs.differences) fmt::print(stderr, "{}{}", test, difference);
  std::set<std::string> lines;
  for (const bool was_proved : {false, true}) {
    std::vector<RuleFamily> some = families;
    std::erase_if(some,
                  [&](const RuleFamily& family) { return is_recorded_as_proved(family) != was_proved; });
    prove_families(
        some, was_proved ? kTimeToCheck : kTimeToRecord, 0,
        [&](const RuleFamily& family, const FamilyVerdict& result) {
          const Rule& rule = family.first();
          const bool is_proved = result.verdict.kind == Verdict::kProved;
          fmt::print(stderr, "{} {}, {:.1f} s: {}\n{}", rule.file->path(), rule.name, result.seconds,
                     is_proved ? "proved" : result.verdict.detail, result.verdict.test);
          const Evidence otherwise = runs.verifies(rule) ? Evidence::kVerified : Evidence::kNeither;
          lines.insert(evidence_line(rule, is_proved ? Evidence::kProved : otherwise));
        });
  }
  for (const std::string& line : lines) fmt::print("{}", line);
  return 0;
}

int check(std::vector<RuleFamily> families, const TestRuns& runs) {
  std::vector<std::string> faults;
  faults.reserve(runs.differences.size());
  for (const auto& [test, difference] : runs.differences) faults.push_back(test + difference);
  const auto fault = [&](const Rule& rule, std::string_view what) {
    faults.push_back(fmt::format("{}: {} {}\n", rule.file->path(), rule.name, what));
  };
  // A rule that is not recorded yet has to be verified or proved.
  std::erase_if(families, [&](const RuleFamily& family) {
    const std::optional<Evidence> recorded = evidence_for(family.first());
    const bool is_verified = runs.verifies(family.first());
    if (recorded == Evidence::kNeither) fault(family.first(), "is recorded as neither proved nor verified");
    if (recorded == Evidence::kVerified && !is_verified)
      fault(family.first(), "is recorded as verified, but no test verifies it");
    return recorded ? recorded != Evidence::kProved : is_verified;
  });
  prove_families(families, kTimeToCheck, 0, [&](const RuleFamily& family, const FamilyVerdict& result) {
    if (result.verdict.kind != Verdict::kProved)
      fault(family.first(), "is not proved: " + result.verdict.detail);
  });
  for (const std::string& each : faults) fmt::print("{}", each);
  fmt::print("{} rules were to be proved; {} faults\n", families.size(), faults.size());
  return faults.empty() ? 0 : 1;
}

int run(bool prints) {
  RuleSelection selection;
  for (const ShippedFile& file : shipped_files()) selection.add_shipped(file);
  if (selection.families.empty()) throw InputError("this program has no shipped rules");
  const TestRuns runs = run_shipped_tests();
  if (!prints) return check(selection.families, runs);

  return print(selection.families, runs);
}

}  // namespace
}  // namespace remir

int main(int count, char** arguments) {
  try {
    return remir::run(count > 1 && std::string_view(arguments[1]) == "--print");
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
  }
}
