#include "tools/dev/proofs/shipped_tests.h"

#include <string_view>
#include <vector>

#include "dsl/authoring/suite/test_runner.h"
#include "dsl/interpret/rule_files.h"
#include "tools/library/remir.h"

namespace remir {

void visit_shipped_tests(const TestVisitor& visit, std::string_view folder) {
  for (const ShippedFile& file : built_in().files) {
    if (!file.path.starts_with(folder)) continue;
    RuleFiles files(built_in(), true);
    const Program& program = files.load(file);
    for (const RuleTest& test : program.tests) {
      if (test.outcome != RuleTest::kExpect) continue;
      const Session session{built_in(), files.passes_of(program, test)};
      SnippetOptions options = options_of(*program.target, test, built_in().targets);
      for (const std::string_view cpu : test.cpus.empty() ? std::vector<std::string_view>(1) : test.cpus) {
        options.target.cpu = cpu;
        const Snippet given(*test.file, test.given, options);
        visit(test, given.function(), [&](RewriteObserver& observer) {
          PassRun run{.observer = &observer};
          session.run_passes(given.function(), run);
        });
      }
    }
  }
}

}  // namespace remir
