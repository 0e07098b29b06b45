#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kUntidy = "target  gcn\nfn f(a)=a+1", kTidy = "target gcn\nfn f(a) = a + 1\n";

}  // namespace

TEST_CASE("format changes untidy files in place, and goes on after one that it cannot parse") {
  const Sandbox sandbox;
  const std::string broken = "target  gcn\nfn f(a) = a +\n";
  sandbox.write("rules/broken.rules", broken);
  sandbox.write("rules/tidy.rules", kTidy);
  sandbox.write("rules/untidy.rules", kUntidy);
  const Outcome outcome = sandbox.run("chmod a-w rules/tidy.rules; remir format rules");
  CHECK(outcome.exit == 2);
  CHECK(contains(outcome.err, "rules/broken.rules:3:1: error: expected"));
  CHECK(contains(outcome.err, "3 files: 1 changed, 1 left for an error"));
  CHECK(sandbox.read("rules/broken.rules") == broken);
  CHECK(sandbox.read("rules/untidy.rules") == kTidy);
}

TEST_CASE("format --check, --diff and - write no file") {
  const Sandbox sandbox;
  sandbox.write("a.rules", kUntidy);
  sandbox.write("b.rules", kTidy);
  const Outcome check = sandbox.run("remir format --check .");
  CHECK(check.exit == 1);
  CHECK(check.out == "./a.rules\n");
  CHECK(sandbox.run("remir format --check b.rules").exit == 0);
  CHECK(sandbox.run("remir format - < a.rules").out == kTidy);
  CHECK(sandbox.run("remir format - < b.rules").out == kTidy);
  CHECK(sandbox.run("remir format - < a.rules >> a.rules").exit == 2);
  CHECK(contains(sandbox.run("remir format <(cat a.rules)").err, "no file to change in place"));
  CHECK(sandbox.run("remir format --diff a.rules > patch").exit == 0);
  CHECK(sandbox.read("a.rules") == kUntidy);
  CHECK(sandbox.run("git apply patch && cmp a.rules b.rules").exit == 0);
}

TEST_CASE("shipped rules that have lost their layout pass their tests once they are formatted") {
  const Outcome outcome = Sandbox().run(R"(set -e
cp -rL "$DATA/passes/gcn/peephole" rules; chmod -R u+w rules
sed -i -E '/^test /,/^}/!{s/^ +//; s/, /,/g}; s/$/\r/' rules/*.rules
remir format rules
remir format --check rules
remir test rules/clamp.rules rules/omod.rules rules/sdwa.rules
grep -c $'^  emit  %r = def with { clamp: true }\r$' rules/clamp.rules)");
  CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
}

}  // namespace remir
