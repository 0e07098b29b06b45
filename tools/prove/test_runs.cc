#include "tools/prove/test_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "dsl/interpret/interpreter.h"
#include "dsl/suite/test_runner.h"
#include "engine/rewrite/observer.h"
#include "targets/targets.h"
#include "tools/verify/verify.h"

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

// Runs a test's passes, then the function as it was and as it is.
class ComparingPass : public Pass {
 public:
  ComparingPass(const RuleTest& test, std::vector<const Pass*> passes, TestRuns& runs)
      : test_(test), passes_(std::move(passes)), runs_(runs) {}

  std::string_view name() const override { return test_.name; }
  std::string_view doc() const override { return {}; }
  std::string_view target() const override { return {}; }

  void run(Function& function, PassRun& /*run*/) const override {
    FiredRules fired(function);
    PassRun own{.observer = &fired};
    for (const Pass* pass : passes_) pass->run(function, own);
    const Subtarget& subtarget = function.subtarget();
    const Module module(function.file(), {all_targets(), std::string(subtarget.triple),
                                          std::string(subtarget.cpu_name), std::string(subtarget.features)});
    std::vector<Diagnostic> warnings;
    const std::unique_ptr<Function> given = module.parse_function(0, warnings);
    for (const auto& [key, value] : test_.mode)
      given->set_field(fmt::format("machineFunctionInfo.mode.{}", key), value);
    const Equivalence result = compare_functions(*given, function);
    if (result.verdict == Equivalence::kNoDifference) runs_.verified.merge(fired.rules);
    if (result.verdict != Equivalence::kDifferent) return;
    runs_.differences[fmt::format("{} \"{}\" differs\n", test_.file->path(), test_.name)] =
        indented(result.difference);
  }

 private:
  const RuleTest& test_;
  std::vector<const Pass*> passes_;
  TestRuns& runs_;
};

}  // namespace

TestRuns run_shipped_tests() {
  TestRuns runs;
  for (const ShippedFile& file : shipped_files()) {
    RuleFiles files(all_targets(), true);
    const Program& program = files.add(load_shipped_rules(file, {.targets = all_targets()}));
    for (const RuleTest& test : program.tests) {
      if (test.outcome != RuleTest::kExpect) continue;
      std::vector<const Pass*> passes;
      passes.reserve(program.default_passes.size());
      for (const PassDefinition* each : program.default_passes) passes.push_back(&files.pass(program, *each));
      if (!test.pass.empty()) passes = {files.find(&program, test.pass)};
      if (passes.empty() || passes[0] == nullptr) continue;
      const ComparingPass comparing(test, std::move(passes), runs);
      run_test(std::array<const Pass*, 1>{&comparing}, *program.target, test, all_targets());
    }
  }
  return runs;
}

}  // namespace remir
