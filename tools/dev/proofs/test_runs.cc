#include "tools/dev/proofs/test_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "dsl/interpret/interpreter.h"
#include "engine/match/observer.h"
#include "engine/session/verify.h"
#include "tools/dev/proofs/shipped_tests.h"
#include "tools/library/remir.h"

namespace remir {
namespace {

// A rule does not count where it computes what nothing reads, since no run would show a fault there.
class FiredRules : public RewriteObserver {
 public:
  explicit FiredRules(const Function& given) {
    for (const Block* block : given.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
        for (const Operand& result : instr->operands.first(instr->results)) {
          if (result.is_virtual() && given.user_count(result.reg) == 0) unread_.insert(result.reg.id);
        }
      }
    }
  }

  void fired(const Function& /*function*/, const Instr& root, const RuleEntry& entry,
             std::span<const Function::Change> changes) override {
    const bool is_unseen =
        std::ranges::any_of(changes, &Function::Change::inserted) && root.results != 0 &&
        !root.is(kMayStore) && !root.is(kTerminator) && !root.is(kCall) &&
        std::ranges::all_of(root.operands, [&](const Operand& operand) {
          return !operand.is_def() || operand.has(Operand::kDead) || unread_.contains(operand.reg.id);
        });
    const Rule* rule = rule_of(entry);
    if (rule != nullptr && !is_unseen) rules.emplace(rule->file->path(), rule->name);
  }

  std::set<std::pair<std::string, std::string>> rules;

 private:
  std::set<uint32_t> unread_;
};

// Runs the function as it was and as it is.
void compare(const RuleTest& test, const Function& function, FiredRules& fired, TestRuns& runs) {
  const Subtarget& subtarget = function.subtarget();
  const Module module(function.file(), {built_in().targets, std::string(subtarget.triple),
                                        std::string(subtarget.cpu_name), std::string(subtarget.features)});
  std::vector<Diagnostic> warnings;
  const std::unique_ptr<Function> given = module.parse_function(0, warnings);
  for (const auto& [key, value] : test.mode)
    given->set_field(fmt::format("machineFunctionInfo.mode.{}", key), value);
  const Equivalence result = compare_functions(built_in(), *given, function);
  if (result.verdict == Equivalence::kNoDifference) runs.verified.merge(fired.rules);
  if (result.verdict != Equivalence::kDifferent) return;
  runs.differences[fmt::format("{} \"{}\" differs\n", test.file->path(), test.name)] =
      indented(result.difference);
}

}  // namespace

TestRuns run_shipped_tests(std::string_view folder) {
  TestRuns runs;
  visit_shipped_tests(
      [&](const RuleTest& test, Function& function, const auto& rewrite) {
        FiredRules fired(function);
        rewrite(fired);
        compare(test, function, fired, runs);
      },
      folder);
  return runs;
}

}  // namespace remir
