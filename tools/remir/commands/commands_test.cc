#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

const std::string kRule = R"(target gcn
/// Shifts are cheaper.
rule shift {
  match %d = V_MUL_LO_U32_e64 { src0: %x, src1: const k }
  where power_of_two: is_pow2(k)
  emit  %d = V_LSHLREV_B32_e64 { src0: log2(k), src1: %x }
}
)";

std::string product(int factor) {
  return "%1:vgpr_32 = V_MUL_LO_U32_e64 $vgpr0, " + std::to_string(factor) + ", implicit $exec";
}
std::string shifted(int count) {
  return "%7:vgpr_32 = V_LSHLREV_B32_e64 " + std::to_string(count) + ", $vgpr0, implicit $exec";
}

std::string test_of(int factor, const std::string& outcome, const std::string& header = "\"t\" on gfx900") {
  return "test " + header + " {\n  given {\n    " + product(factor) + "\n  }\n  " + outcome + "\n}\n";
}

// Its first instruction is on line 6.
std::string dump_of(const std::string& lines) {
  return "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\nbody: |\n  bb.0:\n" + lines + "...\n";
}

struct Case {
  std::string input;
  int exit;
  std::string part;
};

void expect(const Outcome& outcome, int exit, const std::string& part) {
  INFO(part, "\n", outcome.out, outcome.err);
  CHECK(outcome.exit == exit);
  CHECK(contains(outcome.out + outcome.err, part));
  CHECK(!contains(outcome.out + outcome.err, "\x1b"));
}

void expect_of_files(const std::string& command, std::initializer_list<Case> cases) {
  const Sandbox sandbox;
  for (const Case& each : cases) {
    sandbox.write("a.rules", kRule + each.input);
    expect(sandbox.run("remir " + command + " a.rules"), each.exit, each.part);
  }
}

void expect_of_commands(const Sandbox& sandbox, std::initializer_list<Case> cases) {
  for (const Case& each : cases)
    expect(sandbox.run("set -o pipefail; remir " + each.input), each.exit, each.part);
}

}  // namespace

TEST_CASE("test tells its kinds of failure apart") {
  const std::string refusal =
      "rule no priority -1 { match V_MUL_LO_U32_e64 ..\n refuse \"no multiplies\" }\n";
  expect_of_files(
      "test",
      {{test_of(8, "expect { " + shifted(3) + " }") + test_of(6, "stops at shift.power_of_two") +
            test_of(6, "unchanged"),
        0, "3 passed"},
       {test_of(8, "expect { " + shifted(4) + " }"), 1, "wrong result"},
       {test_of(8, "expect { " + shifted(4) + " }"), 1, "+%1:vgpr_32 = V_LSHLREV_B32_e64 3"},
       {test_of(6, "expect { " + shifted(3) + " }"), 1, "missed match"},
       {test_of(6, "expect { " + shifted(3) + " }"), 1,
        "line 10 stops at shift.power_of_two: `is_pow2(k)`: k = 6"},
       {test_of(8, "unchanged"), 1, "unwanted match"},
       {test_of(8, "stops at shift.power_of_two"), 1, "unwanted match"},
       {test_of(6, "stops at shift.match"), 1, "wrong stop"},
       {test_of(6, "stops at shift.power"), 1, "wrong stop"},
       {test_of(6, "stops at shfit.match"), 2, "did you mean 'shift'?"},
       {test_of(6, "fails with \"no\""), 1, "the pass succeeded"},
       {refusal + test_of(6, "fails with \"no multiplies\"") + test_of(6, "stops at shift.power_of_two"), 0,
        "2 passed"},
       {refusal + test_of(6, "unchanged"), 1, "wrong outcome"},
       {test_of(8, "unchanged", "\"t\" run gcn-fold-clamp"), 0, "1 passed"},
       {test_of(8, "unchanged", "\"t\" run gcn-fold-clmp"), 2, "did you mean 'gcn-fold-clamp'?"},
       {test_of(6, "unchanged", "\"t\" with mode { iee: false }"), 2, "did you mean 'ieee'?"},
       {"test \"t\" { given { %0:vgpr_32 = OF_A_LATER_LLVM $vgpr0, 8 } unchanged }\n", 0, "warning"},
       {"test \"t\" { given { %0:vgpr_32 = = } unchanged }\n", 2, "a.rules:8:"},
       {"", 2, "found no test"}});
}

TEST_CASE("an expected document is compared by the keys that it lists") {
  const auto document = [](const std::string& size) {
    return "{\n  frameInfo:\n    stackSize: " + size + "\n  body: |\n    bb.0:\n      S_ENDPGM 0\n}\n";
  };
  expect_of_files("test",
                  {{"test \"t\" { given " + document("4") + "expect " + document("4") + "}", 0, "1 passed"},
                   {"test \"t\" { given " + document("4") + "expect " + document("8") + "}", 1,
                    "+frameInfo.stackSize: 4"}});
}

TEST_CASE("coverage needs a passing test for each rule and clause") {
  const std::string fires = test_of(8, "expect { " + shifted(3) + " }");
  expect_of_files("test --coverage",
                  {{fires + test_of(6, "unchanged"), 0, "1 of 1 clause"},
                   {fires, 1, "no test stops at shift.power_of_two"},
                   {test_of(8, "unchanged") + test_of(6, "unchanged"), 1, "shift fires in no test"}});
}

TEST_CASE("--update changes expectations alone, in the file's own style") {
  const Sandbox sandbox;
  const std::string rest =
      test_of(6, "expect { " + shifted(3) + " }") + test_of(4, "unchanged") + "// The end.\n";
  sandbox.write("before", kRule + test_of(8, "expect {}") + rest);
  sandbox.write("after", kRule + test_of(8, "expect {\n    %1" + shifted(3).substr(2) + "\n  }") + rest);
  for (const std::string style : {"", "s/$/\\r/", "s/  /\\t/g", "1s/^/\\xef\\xbb\\xbf/"}) {
    expect(sandbox.run("sed '" + style + "' before > a.rules; remir test --update a.rules"), 1,
           "1 passed, 2 failed, 1 updated");
    CHECK(sandbox.run("sed '" + style + "' after | cmp - a.rules").exit == 0);
  }
}

TEST_CASE("--update leaves a test whose CPUs disagree") {
  expect_of_files(
      "test --update",
      {{"rule add priority 1 { match %d = V_MUL_LO_U32_e64 %x, 2\n emit %d = V_ADD_U32_e64 %x, %x }\n" +
            test_of(2, "expect {}", "\"t\" on gfx900, tahiti"),
        1, "tahiti gives another result"}});
}

TEST_CASE("the JUnit report is XML whatever the names hold") {
  const Sandbox sandbox;
  sandbox.write("suite/a.rules",
                kRule + test_of(8, "unchanged", "\"<a & \x01 é>\"") + test_of(6, "unchanged"));
  sandbox.write("suite/b.rules", "target gcn\nrule \xff");
  expect(sandbox.run("remir test suite --junit r.xml"), 2, "1 passed, 1 failed, 1 file not loaded");
  expect(
      sandbox.run(
          R"(python3 -c 'import xml.etree.ElementTree as E; r = E.parse("r.xml").getroot(); print(r.attrib, r[0][0].get("name"))')"),
      0, "{'tests': '3', 'failures': '1', 'errors': '1'} <a & \uFFFD é>");
}

TEST_CASE("match searches a dump of a CPU that rewrite skips") {
  const Sandbox sandbox;
  sandbox.write("new.mir",
                "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx1300\n---\nname: f\nbody: |\n  bb.0:\n    S_DELAY_ALU "
                "1\n    S_ENDPGM 0\n...\n");
  const Outcome found = sandbox.run("remir match S_DELAY_ALU new.mir");
  CHECK(found.out == "new.mir:6: S_DELAY_ALU 1\n");
  CHECK(contains(found.err, "the CPU gfx1300 is not described"));
  CHECK(sandbox.run("remir rewrite --passes gcn-peephole new.mir").exit == 2);
}

TEST_CASE("an unknown CPU is searched as its family") {
  const Sandbox sandbox;
  sandbox.write("new.mir", "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n");
  const Outcome found = sandbox.run(
      "remir match 'S_ENDPGM .. where cpu.generation == 12' --mtriple amdgcn --mcpu gfx1299 new.mir");
  CHECK(found.out == "new.mir:5: S_ENDPGM 0\n");
  CHECK(contains(found.err, "any of its family"));
}

TEST_CASE("a log is searched with its passes, and never rewritten") {
  const Sandbox sandbox;
  const std::string log = R"(*** IR Dump After Expand IR instructions (expand-ir-insts) ***
; ModuleID = 'f.ll'
target triple = "amdgcn-amd-amdhsa"
define void @"it's"() #0 {
  ret void
}
attributes #0 = { "target-cpu"="gfx1100" }
# *** IR Dump After Finalize ISel (finalize-isel) ***:
# Machine code for function it's: IsSSA, TracksLiveness
Frame Objects:
  fi#0: size=16, align=4, at location [SP]

0B	bb.0.e:
16B	  %0:vgpr_32 = V_MOV_B32_e32 %stack.0.s, implicit $exec
32B	  %1:vgpr_32 = V_AND_B32_e64 %0:vgpr_32, %0:vgpr_32, implicit $exec; f.cl:3:4
48B	  INLINEASM &"; [x]" [sideeffect] [attdialect], $0:[reguse:VGPR_32], %1:vgpr_32
64B	  $sgpr30_sgpr31 = SI_CALL undef $sgpr0_sgpr1, @g, <regmask $sgpr30 and 9 more...>
80B	  BUNDLE implicit $exec; f.cl:4:1 {
	    S_NOP 0
	  }

# End machine code for function it's.
)";
  sandbox.write("llc.log", log);
  const std::string search = "remir match 'V_AND_B32_e64 .. where cpu.generation == 11' ";
  const std::string hit =
      "llc.log:15: after finalize-isel: %1:vgpr_32 = V_AND_B32_e64 %0, %0, implicit $exec\n";
  CHECK(sandbox.run(search + "llc.log").out == hit);
  CHECK(contains(sandbox.run(search + "--json llc.log").out, R"("pass": "finalize-isel")"));
  CHECK(contains(sandbox.run("sed 's/$/\\r/' llc.log | " + search + "-").out, ":15: after finalize-isel"));
  CHECK(contains(sandbox.run("remir explain --passes gcn-shrink --line 15 llc.log").out,
                 hit + "  shrink fired"));
  CHECK(
      contains(sandbox.run("remir rewrite --passes gcn-shrink llc.log").err, "only match and explain read"));
  CHECK(
      contains(sandbox.run("head -n 15 llc.log | " + search + "-").err, ":9:1: error: the log ends within"));
  CHECK(contains(sandbox.run("head -n 7 llc.log | " + search + "-").err, "holds no machine function"));
}

TEST_CASE("lint finds each kind of mistake, and nothing in rules that are right") {
  const auto multiply = [](const std::string& name, const std::string& factor, const std::string& where) {
    return "rule " + name + " {\n match %d = V_MUL_LO_U32_e64 { src0: " + factor + ", src1: %x }\n" + where +
           "\n emit %d = V_ADD_U32_e64 { src0: %x, src1: %x } }\n";
  };
  const auto joined = [](const std::string& stem) {
    return "rule joined { match %d = V_XOR_B32_e64 %x, -1\n emit %d = (word(\"" + stem +
           "\", width(%d), \"_e64\")) { src0: %x } }\n";
  };
  const std::string small = "where small: k < 4";
  const std::string there = "rule there { match %d = V_XOR_B32_e64 %x, -1\n emit %d = V_NOT_B32_e64 %x }\n";
  const std::string back = "rule back { match %d = V_NOT_B32_e64 %x\n emit %d = V_XOR_B32_e64 %x, -1 }\n";
  const std::string slips = "rule a { match %d = V_NOT_B32 %x\n emit %d = %x }\n" +
                            multiply("b", "const k", "") +
                            multiply("c", "const k", "where c: k == .mul2 + 1");
  expect_of_files(
      "lint --strict",
      {{"", 0, "0 errors, 0 warnings"},
       {slips, 1, "did you mean 'V_NOT_B32_e64'?"},
       {slips, 1, "'k' is bound but never used"},
       {slips, 1, "3 errors"},
       {"rule kept { match i: V_OR_B32_e64 %x, 1\n emit i with { src1: 2 } }\n", 0, "0 warnings"},
       {"rule lost { match %d = V_OR_B32_e64 %xy, %x\n emit %d = %xy }\n", 1, "%x is bound but never used"},
       {joined("V_NOTT_B"), 1, "it is always like V_NOTT_B*_e64 [no-opcode]"},
       {joined("V_NOT_B"), 0, "0 errors"},
       {multiply("twice", "2", ""), 1, "twice is shadowed by shift (line 3)"},
       {multiply("twice priority 1", "2", ""), 0, "0 errors"},
       {multiply("twice", "2", "// lint: allow shadowed"), 0, "0 errors"},
       {multiply("thrice", "3", ""), 0, "0 errors"},
       {multiply("first priority 2", "6", "where alone: one_user(%x)") + multiply("second", "6", ""), 0,
        "0 errors"},
       {multiply("first priority 2", "const k", "where c: k != 77777") +
            multiply("second priority 1", "const k", "where c: k > 0"),
        0, "0 errors"},
       {multiply("few", "const k", small), 1, "ambiguous overlap: few and shift"},
       {multiply("few priority 1", "const k", small), 0, "0 warnings"},
       {multiply("old", "3", "where old: cpu.generation < 9"), 1, "no CPU can fire old"},
       {"rule both { match %d = V_LSHL_B32_e64 %x, %y\n emit %d = V_LSHL_ADD_U32_e64 %x, %y, 0 }\n", 1,
        "no CPU can fire both"},
       {there + back, 1, "undo each other"},
       {there + back + "pass p { once shift, there, back }\n", 0, "0 errors"}});
  expect_of_commands(Sandbox(), {{"lint missing.rules", 2, "missing.rules"},
                                 {"lint \"$DATA\"/passes", 0, " 0 errors"},
                                 {"lint --strict \"$DATA\"/passes/examples/*.rules", 0, "0 errors"}});
}

TEST_CASE("explain and match on a dump") {
  const Sandbox sandbox;
  sandbox.write("a.rules", kRule);
  sandbox.write(
      "a.mir",
      dump_of("    %0:sreg_32 = S_MOV_B32 256\n    %2:vgpr_32 = V_MUL_LO_U32_e64 %0, $vgpr1, implicit "
              "$exec\n    " +
              product(6) +
              "\n    %3:vgpr_32 = V_MUL_LO_U32_e64 %1, %2, implicit $exec\n    S_ENDPGM 0, implicit %3\n"));
  std::string many;
  for (int number = 100; number < 200; ++number)
    many += "    %" + std::to_string(number) + product(6).substr(2) + "\n";
  sandbox.write("many.mir", dump_of(many));
  const std::string explain = "explain --rules a.rules ";
  expect_of_commands(
      sandbox, {{explain + "a.mir", 0, "stops at power_of_two: is_pow2(k)\n    k = 6"},
                {explain + "a.mir --line 6", 0, "+ %2:vgpr_32 = V_LSHLREV_B32_e64 8, $vgpr1"},
                {explain + "a.mir --line 9", 0, "stops at match: src1: const k"},
                {explain + "a.mir --line 10", 0, "no rule has S_ENDPGM as its root"},
                {explain + "a.mir --line 3", 2, "holds no instruction"},
                {explain + "a.mir --rule shfit", 2, "did you mean 'shift'?"},
                {explain + "a.mir --function g", 2, "no function 'g'"},
                {explain + "a.mir --json | python3 -m json.tool", 0, "\"label\": \"power_of_two\""},
                {explain + "many.mir | wc -l", 0, "2\n"},
                {explain + "many.mir", 0, "100  shift stops at power_of_two"},
                {explain + "many.mir --all | grep -c 'k = 6'", 0, "101\n"},
                {explain + "a.mir --mtriple=r600 --mcpu=cypress", 2, "the rules are for gcn"},
                {explain + "a.mir --as-test | cat a.rules - > b.rules && remir test --coverage b.rules", 0,
                 "3 passed"},
                {"explain --passes gcn-fold-clamp \"$DATA\"/testdata/shade.gfx900.mir --as-test | sed '1i "
                 "target gcn' > c.rules && remir test -v c.rules",
                 0, "passed: \"fold_clamp fires\""},
                {"match -c V_MUL_LO_U32_e64 .", 0, "a.mir:3\n./many.mir:100\n"},
                {"match 'V_MUL_LO_U32_e64 _, const k where k > 6' a.mir", 0, "a.mir:7: %2"},
                {"match '%x = S_MOV_B32; any { src0: %x, .. }' a.mir", 0,
                 "a.mir-6- %0:sreg_32 = S_MOV_B32 256\na.mir:7: "},
                {"match V_ADD_F32_e64 a.mir", 1, "0 matches"},
                {"match 'V_ADD_F32_e64 { scr0: _ }' a.mir", 2,
                 "<pattern>:1:17: error: V_ADD_F32_e64 has no operand 'scr0'"},
                {"match COPY a.mir missing.mir", 2, "missing.mir"}});
}

TEST_CASE("describe, list and compile") {
  const Sandbox sandbox;
  sandbox.write("a.rules", kRule);
  expect_of_commands(
      sandbox,
      {{"describe V_ADD_F32_e64", 0, ".none .mul2 .mul4 .div2"},
       {"describe V_LSHL_ADD_U32_e64", 0, "gfx900 to "},
       {"describe DOT_4", 0, "src1_abs_W"},
       {"describe v_add_f32", 2, "V_ADD_F32_e64"},
       {"describe --search min3", 0, "V_MIN3_U32_e64\n"},
       {"describe gcn", 0, "cpu.generation"},
       {"list --all", 0, "fold_omod"},
       {"list a.rules", 0, "Shifts are cheaper."},
       {"list gcn-fold-clamp --json | python3 -m json.tool", 0, "\"name\": \"fold_clamp\""},
       {"list gcn-fold-clmp", 2, "did you mean"},
       {"compile a.rules -o a.cc && cat a.cc", 0, "void add_a(Registry& registry) {\n  registry.add("}});
}

}  // namespace remir
