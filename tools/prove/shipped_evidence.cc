// Checks evidence/shipped.txt against the shipped rules, or with --print writes it anew.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/diagnostic.h"
#include "tools/prove/evidence/evidence.h"
#include "tools/prove/family_proofs.h"
#include "tools/prove/test_runs.h"

namespace remir {
namespace {

// A rule is only recorded as proved if that is quick, and the check then leaves a slow machine plenty of
// time.
constexpr std::chrono::seconds kTimeToRecord{30};
constexpr std::chrono::seconds kTimeToCheck{900};

int print(std::span<const RuleFamily> families, const TestRuns& runs) {
  std::set<std::string> lines;
  for (const auto& [line, difference] : runs.differences) {
    lines.insert(line);
    fmt::print(stderr, "{}{}", line, difference);
  }
  prove_families(families, kTimeToRecord, 0, [&](const RuleFamily& family, const FamilyVerdict& result) {
    const Rule& rule = family.first();
    if (result.verdict.kind != Verdict::kProved)
      fmt::print(stderr, "{}: {}\n{}", rule.name, result.verdict.detail, result.verdict.test);
    const Evidence otherwise = runs.verifies(rule) ? Evidence::kVerified : Evidence::kNeither;
    lines.insert(
        evidence_line(rule, result.verdict.kind == Verdict::kProved ? Evidence::kProved : otherwise));
  });
  for (const std::string& line : lines) fmt::print("{}", line);
  return 0;
}

int check(std::vector<RuleFamily> families, const TestRuns& runs) {
  std::vector<std::string> faults;
  for (const auto& [line, difference] : runs.differences) {
    if (recorded_evidence().find(line) == std::string_view::npos) faults.push_back(line + difference);
  }
  const auto fault = [&](const Rule& rule, std::string_view what) {
    faults.push_back(fmt::format("{}: {} {}\n", rule.file->path(), rule.name, what));
  };
  // A rule that is not recorded yet has to be verified or proved.
  std::erase_if(families, [&](const RuleFamily& family) {
    const std::optional<Evidence> recorded = evidence_for(family.first());
    const bool is_verified = runs.verifies(family.first());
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
