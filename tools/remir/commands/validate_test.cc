#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// The body starts on line 6.
std::string file_of(const std::string& body, const std::string& keys = "tracksRegLiveness: true") {
  return "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\n" + keys + "\nbody: |\n" + body + "...\n";
}

const std::string kDead = "    $vgpr9 = V_MOV_B32_e32 0, implicit $exec\n";

struct Slip {
  std::string file;
  std::string message;
};

// Each has an instruction that gcn-peephole would erase.
const std::vector<Slip> kSlips{
    {file_of("  bb.0:\n" + kDead + "  bb.1:\n    SI_RETURN implicit $vgpr9\n"),
     "9:24: error: $vgpr9 is read, but bb.1 does not list it"},
    {file_of("  bb.0:\n    successors: %bb.1\n" + kDead +
             "    S_CBRANCH_EXECZ %bb.0, implicit $exec\n  bb.1:\n    SI_RETURN\n"),
     "9:21: error: bb.0 is not among the successors of bb.0"},
    {file_of("  bb.0:\n    successors: %bb.0\n" + kDead +
             "    S_CBRANCH_EXECZ %bb.0, implicit $exec\n  bb.1:\n    SI_RETURN\n"),
     "6:3: error: bb.0 falls through to bb.1"},
    {file_of("  bb.0:\n    successors: %bb.0, %bb.1\n" + kDead +
             "    S_BRANCH %bb.1\n  bb.1:\n    SI_RETURN\n"),
     "6:3: error: nothing in bb.0 leads to its successor bb.0"},
    {file_of("  bb.0:\n" + kDead + "    SI_RETURN\n" + kDead),
     "9:5: error: V_MOV_B32_e32 stands after the block's terminator"},
    {file_of("  bb.0:\n" + kDead +
             "    %1:sreg_32 = S_BREV_B32 %0\n    %0:sreg_32 = S_BREV_B32 1\n    SI_RETURN implicit %1\n"),
     "8:29: error: %0 is read before it is defined"},
    {file_of("  bb.0:\n    S_CBRANCH_EXECZ %bb.2, implicit $exec\n  bb.1:\n    %0:sreg_32 = S_BREV_B32 1\n  "
             "bb.2:\n" +
             kDead + "    SI_RETURN implicit %0\n"),
     "12:24: error: %0 is read on a path that does not pass its definition in bb.1"},
    {file_of("  bb.0:\n" + kDead + "    SI_RETURN implicit %0:sreg_32\n"),
     "8:24: error: %0 is read but never defined"},
    {file_of("  bb.0:\n" + kDead +
                 "    %0:sreg_32 = S_BREV_B32 1\n    %0:sreg_32 = S_BREV_B32 2\n    SI_RETURN implicit %0\n",
             "isSSA: true"),
     "9:5: error: %0 is defined a second time"},
    {file_of("  bb.0:\n    %0:sreg_32 = S_BREV_B32 1\n  bb.1:\n    %1:sreg_32 = PHI %0, %bb.0\n" + kDead +
             "    S_BRANCH %bb.1\n"),
     "9:5: error: this PHI has no value for bb.1"},
    {file_of("  bb.0:\n" + kDead +
             "    %0:_(s32) = G_IMPLICIT_DEF\n    %1:_(s32) = G_MUL %0\n    SI_RETURN implicit %1\n"),
     "9:17: error: G_MUL has 2 explicit operands here, not 3"},
    {file_of("  bb.0:\n" + kDead +
             "    %0:_(s32) = G_IMPLICIT_DEF\n    %1:_(s64) = G_MUL %0, %0\n    SI_RETURN implicit %1\n"),
     "9:23: error: %0 is s32, but G_MUL needs the type of %1, s64"},
    {file_of("  bb.0:\n" + kDead +
             "    %0:_(s32) = G_IMPLICIT_DEF\n    %1:_(s16) = G_ZEXT %0\n    SI_RETURN implicit %1\n"),
     "9:5: error: G_ZEXT needs a result wider than its source"},
    {file_of("  bb.0:\n" + kDead + "    %0:sreg_64 = REG_SEQUENCE $m0\n    SI_RETURN implicit %0\n"),
     "8:5: error: a REG_SEQUENCE takes pairs"},
    {"# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\nbody: |\n  bb.0:\n    %0:sreg_32 = S_BREV_B32 "
     "1\n",
     "error: 'f' has no final branch or return and no closing '...'"},
};

}  // namespace

TEST_CASE("a malformed function is an error at its slip, and stays as it was") {
  const Sandbox sandbox;
  for (const Slip& slip : kSlips) {
    sandbox.write("a.mir", slip.file);
    for (const char* command :
         {"remir validate a.mir", "remir rewrite --passes gcn-peephole --in-place a.mir",
          "remir explain --passes gcn-peephole a.mir"}) {
      const Outcome outcome = sandbox.run(command);
      INFO(std::string(command), "\n", slip.file, outcome.err);
      CHECK(outcome.exit == 2);
      CHECK(contains(outcome.err, slip.message));
      CHECK(sandbox.read("a.mir") == slip.file);
    }
  }
}

TEST_CASE("a function that no rule would change is not validated") {
  const Sandbox sandbox;
  sandbox.write("a.mir", kSlips[0].file);
  CHECK(sandbox.run("remir rewrite --passes gcn-shrink --check a.mir").exit == 0);
}

TEST_CASE("validate also asks that each instruction is known and legal") {
  const Sandbox sandbox;
  for (const auto& [line, message] :
       std::vector<Slip>{{"$vgpr0 = V_AND_B32_e64 $sgpr4, $sgpr5, implicit $exec", "constant bus"},
                         {"$vgpr0 = V_RCP_F32_e64 0, 0, 0, 9, implicit $mode, implicit $exec",
                          "omod of V_RCP_F32_e64 is 9"},
                         {"$vgpr0 = V_XNOR_B32_e64 0, 0, implicit $exec", "gfx900 has no V_XNOR_B32_e64"},
                         {"$vgpr0 = V_MOVE_B32_e32 0, implicit $exec", "gcn has no opcode V_MOVE_B32_e32"},
                         {"$vgpr0 = V_MOV_B32_e32 0", "lacks its 'implicit $exec'"}}) {
    sandbox.write("a.mir", file_of("  bb.0:\n    liveins: $sgpr4_sgpr5\n    " + line + "\n    SI_RETURN\n"));
    const Outcome outcome = sandbox.run("remir validate a.mir");
    INFO(outcome.err);
    CHECK(outcome.exit == 2);
    CHECK(contains(outcome.err, message));
  }
  const Outcome dumps = sandbox.run("remir validate $DATA/testdata/shade.gfx900{,.final}.mir");
  CHECK(dumps.exit == 0);
  CHECK(contains(dumps.err, "4 functions checked, 0 with faults"));
}

TEST_CASE("validate accepts what llc writes, though no rule may") {
  const Sandbox sandbox;
  const auto exit_for = [&](const std::string& cpu, const std::string& lines) {
    sandbox.write("a.mir", "---\nname: f\nbody: |\n  bb.0:\n    " + lines + "\n    SI_RETURN\n...\n");
    return sandbox.run("remir validate -mtriple=amdgcn -mcpu=" + cpu + " a.mir").exit;
  };
  const std::string product = "$vgpr0_vgpr1, $sgpr_null = V_MAD_U64_U32_e64 $vgpr0, $vgpr1, ";
  CHECK(exit_for("gfx1030", product + "-1234567, 0, implicit $exec") == 0);
  CHECK(exit_for("gfx1030", product + "-12345678901, 0, implicit $exec") == 2);
  CHECK(exit_for("gfx1030", "$vgpr0 = V_MOV_B32_dpp8_gfx10 $vgpr0, $vgpr0, 1, 233, implicit $exec") == 0);
  CHECK(exit_for("gfx900", "%0:sreg_32 = COPY $sgpr5\n    $vgpr0 = V_WRITELANE_B32 $sgpr4, %0, $vgpr0") == 0);
  CHECK(exit_for("gfx900", "$vgpr0 = V_WRITELANE_B32 $sgpr4, $sgpr5, $vgpr0") == 2);
}

TEST_CASE("a test's input and its result are validated") {
  const Sandbox sandbox;
  const auto test_of = [](const std::string& result, const std::string& lines) {
    return "target gcn\nrule widen {\n  match %d = G_ZEXT %x\n  emit  %d = " + result +
           " %x\n}\ntest \"t\" on gfx900 {\n  given {\n" + lines + "  }\n  expect {\n" +
           "    %0:_(s16) = G_IMPLICIT_DEF\n    %1:_(s32) = " + result + " %0\n  }\n}\n";
  };
  const std::string source = "    %0:_(s16) = G_IMPLICIT_DEF\n", user = "    %1:_(s32) = G_ZEXT %0\n";
  sandbox.write("good.rules", test_of("G_ANYEXT", source + user));
  sandbox.write("given.rules", test_of("G_ANYEXT", user + source));
  sandbox.write("result.rules", test_of("G_TRUNC", source + user));
  CHECK(sandbox.run("remir test good.rules").exit == 0);
  const Outcome given = sandbox.run("remir test given.rules 2>&1");
  CHECK(given.exit != 0);
  CHECK(contains(given.out, "given.rules:8:24: error: %0 is read before it is defined"));
  const Outcome result = sandbox.run("remir test result.rules 2>&1");
  CHECK(result.exit == 1);
  CHECK(contains(result.out, "the result is not well formed: G_TRUNC needs a result narrower"));
}

}  // namespace remir
