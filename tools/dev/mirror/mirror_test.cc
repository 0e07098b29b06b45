#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/interpret/interpreter.h"
#include "engine/mir/printer.h"
#include "tools/dev/mirror/forecast.h"
#include "tools/dev/proofs/shipped_tests.h"
#include "tools/remir/evidence/evidence.h"

namespace remir::prove {
namespace {

// Compares each rewrite by a proved rule with what the prover takes the rule to do there.
class Comparison : public RewriteObserver {
 public:
  bool wants_near_misses() const override { return false; }

  bool matched(const Function& function, std::span<const Instr* const> instrs,
               const RuleEntry& entry) override {
    forecast_.reset();
    const Rule* rule = rule_of(entry);
    if (rule == nullptr || evidence_for(*rule) != Evidence::kProved) return true;
    const Target& target = *function.subtarget().target;
    forecast_.emplace(catalogs_.try_emplace(&target, target).first->second, solver_, *rule, function, instrs);
    input_.clear();
    for (const Instr* instr : instrs) input_ += print_instr(function, *instr) + "\n";
    return true;
  }

  void fired(const Function& function, const Instr& root, const RuleEntry& entry,
             std::span<const Function::Change> changes) override {
    if (!forecast_ || (forecast_->is_empty() && forecast_->has_uncovered_type)) return;
    std::vector<const Instr*> inserted;
    std::string output;
    for (const Function::Change& change : changes) {
      if (change.inserted) output += print_instr(function, *inserted.emplace_back(change.instr)) + "\n";
    }
    // An edit that changes nothing leaves the root where it is.
    if (std::ranges::find(changes, &root, &Function::Change::instr) == changes.end())
      inserted.push_back(&root);
    INFO(entry.name, " in \"", test_name, "\":\n", input_, "became\n", output);
    CHECK_MESSAGE(!forecast_->is_empty(), "the proof does not cover this input");
    CHECK_MESSAGE((forecast_->is_empty() || forecast_->came_true(function, inserted)),
                  "the proof is of other instructions");
    rules.insert(evidence_line(*rule_of(entry), Evidence::kProved));
    ++rewrites;
  }

  std::string test_name;
  std::set<std::string> rules;
  int rewrites = 0;

 private:
  std::map<const Target*, Catalog> catalogs_;
  Solver solver_;
  std::optional<Forecast> forecast_;
  std::string input_;
};

TEST_CASE(
    "the prover covers each rewrite in the tests of the proved rules, and emits what the engine emits") {
  Comparison comparison;
  visit_shipped_tests([&](const RuleTest& test, Function&, const auto& rewrite) {
    comparison.test_name = test.name;
    rewrite(comparison);
  });
  MESSAGE(comparison.rewrites, " rewrites by ", comparison.rules.size(), " rules");
  for (std::string_view rest = recorded_evidence(); !rest.empty();) {
    const std::string line(rest.substr(0, rest.find('\n') + 1));
    rest.remove_prefix(line.size());
    if (line.ends_with(" proved\n")) CHECK_MESSAGE(comparison.rules.contains(line), line);
  }
}

}  // namespace
}  // namespace remir::prove
