#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <string_view>
#include <tuple>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kRule = R"(target gcn
rule shift {
  match %d = V_MUL_LO_U32_e64 { src0: %x, src1: const k }
  where power_of_two: is_pow2(k)
  emit  %d = V_LSHLREV_B32_e64 { src0: log2(k), src1: %x }
}
)";

struct Suite : Sandbox {
  Outcome test(std::string_view text) const {
    write("a.rules", fmt::format("{}{}", kRule, text));
    return run("remir test a.rules");
  }

  // Both are the text of an `expect` for that `given`.
  void check_update(std::string_view given, std::string_view before, std::string_view after,
                    int exit = 0) const {
    const auto file = [&](std::string_view expect) {
      return fmt::format("{}test \"t\" on gfx900 {{\n  given {{{}}}\n  expect {{{}}}\n}}\n", kRule, given,
                         expect);
    };
    for (const char* style : {"", "s/$/\\r/"}) {
      write("before", file(before));
      write("after", file(after));
      const Outcome outcome =
          run(fmt::format("sed -i '{}' before after; cp before a.rules; remir test --update a.rules", style));
      INFO(outcome.out, outcome.err);
      CHECK(outcome.exit == exit);
      CHECK(read("a.rules") == read("after"));
      CHECK(!contains(run("remir test --update a.rules").err, "updated"));
    }
  }
};

TEST_CASE_FIXTURE(Suite, "a name that does not exist makes a bad test") {
  const std::string body = "\nbody: |\n  bb.0:\n    S_ENDPGM 0\n";
  const std::tuple<std::string, std::string, const char*> cases[] = {
      {"", "%1:vgpr32 = V_MUL_LO_U32_e64 $vgpr0, 8, implicit $exec", "did you mean 'vgpr_32'"},
      {"", "%1:vpgr(s32) = COPY $vgpr0", "no register class or bank 'vpgr'"},
      {"", "%1:vgpr_32 = V_MUL_LO_U32 $vgpr0, 8, implicit $exec", "did you mean 'V_MUL_LO_U32_e64'"},
      {"", "%1:vgpr_32 = V_MUL_LO_U32_e64 $vpgr0, 8, implicit $exec", "names a register"},
      {"", "%1:vgpr_32 = V_MUL_LO_U32_e64 $vgpr0, 8, 0, implicit $exec", "explicit operands"},
      {"", "\nregisters:\n  - { id: 0, class: sreg32 }" + body, "did you mean 'sreg_32'"},
      {"", "\ntracksRegLivness: true" + body, "did you mean 'tracksRegLiveness'"},
      {"", body + "frameInfo:\n  stacksize: 4\n", "did you mean 'stackSize'"},
      {"", "\nstack:\n  - { id: 0, sise: 4 }" + body, "did you mean 'size'"},
      {"", "\nmachineFunctionInfo: { mode: { iee: false } }" + body, "did you mean 'ieee'"},
      {"", "\nisSSA: true\nisSSA: false" + body, "a second 'isSSA'"},
      {"with features \"+wavefrontsize46\"", "S_ENDPGM 0", "a.rules:7:1: error: there is no feature"},
      {"on gfx9000", "S_ENDPGM 0", "a.rules:7:"},
  };
  for (const auto& [heading, given, message] : cases) {
    const Outcome outcome =
        test(fmt::format("test \"t\" {} {{ given {{ {} }} unchanged }}\n", heading, given));
    INFO(outcome.out, outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, message));
  }
  CHECK(test("test \"t\" { given { S_ENDPGM 0 } expect {\nselectd: true" + body + "} }\n").exit == 2);
}

TEST_CASE_FIXTURE(Suite, "every key and heading that expect lists is compared") {
  const std::string given = R"(
frameInfo: { stackSize: 4 }
liveins:
  - { reg: '$vgpr0', virtual-reg: '%0' }
stack:
  - { id: 0, size: 4, alignment: 4 }
calleeSavedRegisters: [ '$vgpr40' ]
body: |
  bb.0:
    liveins: $vgpr0
    %0:vgpr_32 = COPY $vgpr0
  bb.1:
    S_ENDPGM 0, implicit %0
)";
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"frameInfo:\n  stackSize: %", "4", "8"},
      {"frameInfo: { % }", "stackSize: 4", "hasCalls: true"},
      {"name: %", "test", "other"},
      {"liveins:\n  - { reg: % }", "'$vgpr0', virtual-reg: '%5'", "'$vgpr1'"},
      {"liveins:\n  - { virtual-reg: % }", "'%5'", "'%6'"},
      {"calleeSavedRegisters: [ % ]", "$vgpr40", ""},
      {"stack:\n  - { id: 0, size: 4, alignment: 4, type: % }", "default", "spill-slot"},
      {"stack:\n  - { id: 0, size: 4% }", ", alignment: 4", ""},
      {"fixedStack: [ % ]", "", "{ id: 0, size: 4 }"},
      {"registers:\n  - { id: 5, class: % }", "vgpr_32", "sreg_32"},
      {"    liveins: %", "$vgpr0", "$vgpr0, $vgpr1"},
      {"    successors: %", "%bb.1", "%bb.0, %bb.1"},
  };
  for (const auto& [pattern, right, wrong] : cases) {
    for (const char* value : {right, wrong}) {
      std::string lines = pattern + std::string("\n");
      lines.replace(lines.find('%'), 1, value);
      const bool is_heading = lines.starts_with(' ');
      const Outcome outcome = test(fmt::format(
          "test \"t\" {{ given {{{}}} expect {{\nbody: |\n  bb.0:\n{}    %5:vgpr_32 = COPY $vgpr0\n  bb.1:\n"
          "    S_ENDPGM 0, implicit %5\n{}}} }}\n",
          given, is_heading ? lines : "", is_heading ? "" : lines));
      INFO(lines, outcome.out, outcome.err);
      CHECK(outcome.exit == (value == right ? 0 : 1));
    }
  }
}

TEST_CASE_FIXTURE(Suite, "--update keeps each comment with its instruction") {
  check_update(R"(
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = V_MUL_LO_U32_e64 %0, 8, implicit $exec
    S_ENDPGM 0, implicit %1
  )",
               R"( ; at the brace
    // why this is right
    %7:vgpr_32 = V_LSHLREV_B32_e64 4 /* log2 */, $vgpr0, implicit $exec   ; see the manual

    S_NOP 0 ; no longer here
    S_ENDPGM 0, implicit %7 ; "the end"
    ; after it
  )",
               R"(
    %0:vgpr_32 = COPY $vgpr0
    ; at the brace
    // why this is right
    %1:vgpr_32 = V_LSHLREV_B32_e64 3, %0, implicit $exec /* log2 */   ; see the manual

    ; no longer here
    S_ENDPGM 0, implicit %1 ; "the end"
    ; after it
  )");
}

TEST_CASE_FIXTURE(Suite, "--update keeps the expected keys, and adds none") {
  constexpr std::string_view kGiven = R"(
    isSSA: true
    frameInfo:
      stackSize: 16
      maxAlignment: 4
    stack:
      - { id: 0, size: 4, alignment: 4 }
      - { id: 1, size: 8,
          alignment: 4 }
    body: |
      bb.0:
        %1:vgpr_32 = V_MUL_LO_U32_e64 $vgpr0, 8, implicit $exec
  )";
  check_update(kGiven, R"(
    # the frame
    stack:
      - { id: 0, size: 4, alignment: 4 }  # a cell
    body: |
      bb.0.entry:
        liveins: $vgpr1 ; the factor
        %1:vgpr_32 = COPY $vgpr1
    // its size
    frameInfo:
      stackSize: 0  # in bytes
  )",
               R"(
    # the frame
    stack:
      # a cell
      - { id: 0, size: 4, alignment: 4 }
      - { id: 1, size: 8,
          alignment: 4 }
    body: |
      bb.0.entry:
        liveins: $vgpr0 ; the factor
        %1:vgpr_32 = V_LSHLREV_B32_e64 3, $vgpr0, implicit $exec
    // its size
    frameInfo:
      stackSize: 16  # in bytes
  )");
  // The result has no such key, so the test goes on failing.
  check_update(kGiven, "\n    selected: true\n    body: |\n  ",
               "\n    selected: true\n    body: |\n      bb.0:\n"
               "        %1:vgpr_32 = V_LSHLREV_B32_e64 3, $vgpr0, implicit $exec\n  ",
               1);
}

TEST_CASE_FIXTURE(Suite, "a run of no test fails in the JUnit report too") {
  write("a.rules", kRule);
  CHECK(run("remir test a.rules --junit r.xml").exit == 2);
  CHECK(contains(read("r.xml"), "errors=\"1\""));
}

}  // namespace
TEST_CASE("--compiled fails if what is built in is not what the file says") {
  const Sandbox sandbox;
  const auto run_edited = [&](std::string_view script) {
    return sandbox.run(fmt::format(
        R"(sed '{}' "$DATA/passes/gcn/peephole/clamp.rules" >clamp.rules; remir test --compiled .)", script));
  };
  const std::string other_pass = "s/^pass gcn-fold-clamp/pass mine/;",
                    other_rule = "s/^  where /  where first: !may_load(def)\\n /";
  CHECK(contains(run_edited("").err, "passed both ways, 0 failed"));
  CHECK(contains(run_edited(other_pass).err, "passed both ways, 0 failed"));
  const Outcome stale_pass = run_edited(other_rule);
  CHECK(stale_pass.exit == 1);
  CHECK(contains(stale_pass.out, "compiled differently"));
  const Outcome stale_rule = run_edited(other_pass + other_rule);
  CHECK(stale_rule.exit == 2);
  CHECK(contains(stale_rule.err, "no pass of this program has fold_clamp compiled as it stands here"));
}

}  // namespace remir
