#include "tools/dev/proofs/shipped_tests.h"

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "dsl/authoring/suite/test_runner.h"
#include "dsl/interpret/interpreter.h"
#include "targets/targets.h"

namespace remir {
namespace {

// Stands for a test's passes.
class VisitingPass : public Pass {
 public:
  VisitingPass(const RuleTest& test, std::vector<const Pass*> passes, const TestVisitor& visit)
      : test_(test), passes_(std::move(passes)), visit_(visit) {}

  std::string_view name() const override { return test_.name; }
  std::string_view doc() const override { return {}; }
  std::string_view target() const override { return {}; }

  void run(Function& function, PassRun& /*run*/) const override {
    visit_(test_, function, [&](RewriteObserver& observer) {
      PassRun own{.observer = &observer};
      for (const Pass* pass : passes_) pass->run(function, own);
    });
  }

 private:
  const RuleTest& test_;
  std::vector<const Pass*> passes_;
  const TestVisitor& visit_;
};

}  // namespace

void visit_shipped_tests(const TestVisitor& visit) {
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
      const VisitingPass visiting(test, std::move(passes), visit);
      run_test(std::array<const Pass*, 1>{&visiting}, *program.target, test, all_targets());
    }
  }
}

}  // namespace remir
