#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string document(const std::string& instruction, const std::string& mode = "ieee: true") {
  return "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx900\n---\nname: f\nmachineFunctionInfo:\n  mode: { " + mode +
         " }\nbody: |\n  bb.0:\n    " + instruction + "\n    SI_RETURN implicit $vgpr0\n...\n";
}

std::string float_op(const std::string& rest) {
  return "$vgpr0 = " + rest + ", implicit $mode, implicit $exec";
}

}  // namespace

TEST_CASE("run gives the manual's values") {
  struct Case {
    std::string instruction, mode, arguments, result;
  };
  const std::string shader = "ieee: false, fp32-input-denormals: false, fp32-output-denormals: false";
  const std::string scaled_sum = float_op("V_ADD_F32_e64 0, $vgpr0, 3, $vgpr1, 0, 1");
  const std::string clamped_sum = float_op("V_ADD_F32_e64 0, $vgpr0, 0, $vgpr1, -1, 3");
  const std::string product = float_op("V_MUL_F32_e32 $vgpr0, $vgpr1");
  const Sandbox sandbox;
  for (const Case& each : {
           Case{scaled_sum, shader, "4.0 1.0", "0x40c00000"},
           Case{scaled_sum, "ieee: true", "4.0 1.0", "0x40400000"},
           Case{scaled_sum, shader, "-0.0 0.0", "0x00000000"},
           Case{clamped_sum, shader, "1.0 0.5", "0x3f400000"},
           Case{clamped_sum, "dx10-clamp: true", "nan 0.5", "0x00000000"},
           Case{clamped_sum, "dx10-clamp: false", "nan 0.5", "0x7fc00000"},
           Case{product, shader, "0x80000001 2.0", "0x80000000"},
           Case{product, "ieee: true", "0x80000001 2.0", "0x80000002"},
           Case{float_op("V_MIN_F32_e32 $vgpr0, $vgpr1"), "ieee: true", "0x7f800001 2.0", "0x7fc00000"},
           Case{float_op("V_MIN_F32_e32 $vgpr0, $vgpr1"), shader, "0x7f800001 2.0", "0x40000000"},
           Case{float_op("V_PK_ADD_F16 12, $vgpr0, 1, $vgpr1, 0, 0, 0, 0, 0"), shader, "0x42000000 1.0h",
                "0x44004000"},
           Case{"$vgpr0 = V_SUB_U32_e64 $vgpr0, $vgpr1, 1, implicit $exec", shader, "3 5", "0x00000000"},
           Case{"$vgpr0 = V_BFE_I32_e64 $vgpr0, $vgpr1, 4, implicit $exec", shader, "0x90 36", "0xfffffff9"},
       }) {
    sandbox.write("f.mir", document(each.instruction, each.mode));
    const Outcome outcome =
        sandbox.run("set -- " + each.arguments + "; remir run f.mir --set=vgpr0=$1 --set=vgpr1=$2");
    CHECK_MESSAGE(contains(outcome.out, "$vgpr0 lanes 0-63 = " + each.result), each.instruction, outcome.out,
                  outcome.err);
  }
}

TEST_CASE("run takes lanes and memory, and stops at its limit") {
  const Sandbox sandbox;
  sandbox.write("load.mir", document("$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec"));
  CHECK(sandbox.run("remir run load.mir --set vgpr0_vgpr1=0x100,0x104 --memory 0x104=7,1.5").out ==
        "f:\n  $vgpr0 lane 0 = 0x00000007  (7, 1e-44)\n  $vgpr0 lane 1 = 0x3fc00000  (1069547520, 1.5)\n");
  sandbox.write("loop.mir", document("S_BRANCH %bb.0"));
  const Outcome loop = sandbox.run("remir run loop.mir --max-steps 50");
  CHECK(loop.exit == 3);
  CHECK(contains(loop.out, "step limit, after 50 instructions"));
  for (const std::string bad :
       {"--set vgpr0", "--set vgpr0=x", "--set vgpr0=0x100000000", "--set nowhere=1", "--set sgpr0=1,2",
        "--set vgpr0=1,2 --set vgpr1=1,2,3", "--memory 2=1", "--function g"}) {
    CHECK_MESSAGE(sandbox.run("remir run load.mir " + bad).exit == 2, bad);
  }
}

TEST_CASE("equiv shows the input, the lane and both values") {
  const Sandbox sandbox;
  sandbox.write("or.mir", document("$vgpr0 = V_OR_B32_e32 -1, $vgpr0, implicit $exec"));
  sandbox.write("ones.mir", document("$vgpr0 = V_MOV_B32_e32 -1, implicit $exec"));
  sandbox.write("nothing.mir", document("S_NOP 0"));
  sandbox.write("loop.mir", document("S_BRANCH %bb.0"));
  const Outcome agreed = sandbox.run("tail -n +2 ones.mir | remir equiv or.mir - --inputs 20");
  CHECK(agreed.exit == 0);
  CHECK(contains(agreed.err, "tried 20 inputs"));
  const Outcome differed = sandbox.run("remir equiv or.mir nothing.mir");
  CHECK(differed.exit == 1);
  CHECK(contains(differed.out, " is 0xffffffff in the first and 0x"));
  CHECK(contains(differed.out, "input in lane "));
  CHECK(contains(sandbox.run("remir equiv or.mir nothing.mir --json").out, R"("verdict": "different")"));
  CHECK(sandbox.run("remir equiv loop.mir or.mir").exit == 3);
  CHECK(sandbox.run("remir equiv or.mir loop.mir").exit == 1);
}

TEST_CASE("both versions get one input, though only one header names the stack's descriptor") {
  const Sandbox sandbox;
  const std::string plain = document("$vgpr0 = V_MOV_B32_e32 $sgpr3, implicit $exec");
  sandbox.write("plain.mir", plain);
  sandbox.write("named.mir", std::string(plain).insert(plain.find("  mode:"),
                                                       "  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n"));
  CHECK(sandbox.run("remir equiv plain.mir named.mir").exit == 0);
  CHECK(sandbox.run("remir equiv named.mir plain.mir").exit == 0);
}

}  // namespace remir
