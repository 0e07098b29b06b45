#include "tools/library/remir.h"

#include <doctest/doctest.h>

#include "engine/match/extern_analysis.h"
#include "engine/mir/snippet.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kBody = "%0:sreg_32 = S_MOV_B32 1\nS_ENDPGM 0, implicit %0\n";

Value answer(Match& /*match*/, std::span<const Value> /*arguments*/) { return Value::integer(42); }

TEST_CASE("the example of docs/library.md does what the command does") {
  const Outcome outcome = Sandbox().run(R"(set -e; cd "$DATA/testdata"
    ../tools/library/example shade.gfx900.mir halve.rules >"$SANDBOX/ours"
    remir rewrite --verify --passes gcn-fold-operands --rules halve.rules shade.gfx900.mir | cmp - "$SANDBOX/ours"
    ../tools/library/example shade.gfx900.mir | cat - "$SANDBOX/ours")");
  CHECK_MESSAGE(outcome.exit == 0, outcome.err);
  CHECK(contains(outcome.out, "V_MUL_F32_e64 0, killed %3, 0, 1056964608"));
  CHECK(contains(outcome.out, "V_ADD_F32_e64 0, %0, 0, %1, 0, 3"));
}

TEST_CASE("externs and passes are those of the session's own registry") {
  const Sandbox sandbox;
  sandbox.write("a.rules", R"(target gcn
    extern answer() -> int
    pass both { once ask
                run mark }
    rule ask { match %d = S_MOV_B32 1
               emit  %d = S_MOV_B32 { src0: answer() } })");
  const Snippet snippet(kBody, {.target = {built_in().targets, "amdgcn--", "gfx900"}});
  Registry registry = built_in();
  Session session{registry};
  CHECK_THROWS_AS(add_rules(session, {sandbox.path("a.rules")}), InputError);
  CHECK(session.passes.empty());

  registry.add(
      {"mark", "", "", [](Function& function, PassRun&) { function.set_field("selected", "true"); }});
  add_rules(session, {sandbox.path("a.rules")});
  CHECK(session.rewrite(snippet.module()).exit == Exit::kBadInput);

  registry.add_extern("answer", plain_extern<answer>);
  const ModuleResult result = session.rewrite(snippet.module());
  CHECK(result.exit == Exit::kDone);
  CHECK(contains(result.text, "S_MOV_B32 42"));
  CHECK(contains(result.text, "selected:"));
  CHECK(built_in().find_pass("mark") == nullptr);
  CHECK_THROWS_AS(registry.add_extern("answer", plain_extern<answer>), InputError);
}

TEST_CASE("work that was not done is no success") {
  const Snippet snippet(kBody, {.target = {built_in().targets, "amdgcn--", "gfx900"}});
  Session session{built_in(), {&built_in().pass("r600-select")}};
  const ModuleResult skipped = session.rewrite(snippet.module());
  CHECK(skipped.exit == Exit::kBadInput);
  CHECK(skipped.text == snippet.module().file().text());
  CHECK(contains(skipped.diagnostics.back().message, "the passes are for r600, not gcn"));

  session.functions = {"tset"};
  CHECK(contains(session.rewrite(snippet.module()).diagnostics.back().message, "found no function 'tset'"));
}

TEST_CASE("bad input is the worst exit, then a failed check") {
  constexpr Exit kFromBest[] = {Exit::kDone, Exit::kUndecided, Exit::kCheckFailed, Exit::kBadInput};
  for (size_t first = 0; first < std::size(kFromBest); ++first) {
    for (size_t second = 0; second < std::size(kFromBest); ++second)
      CHECK(worse(kFromBest[first], kFromBest[second]) == kFromBest[std::max(first, second)]);
  }
}

}  // namespace
}  // namespace remir
