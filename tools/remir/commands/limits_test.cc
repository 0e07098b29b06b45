#include <doctest/doctest.h>

#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// A rule that puts `lines` before a copy of its root, or before its replacement.
std::string rule_with(const std::string& lines, const std::string& opcode = "V_BFREV_B32_e64") {
  return "target gcn\nrule r {\n  match %d = V_NOT_B32_e64 %x\n  emit " + lines + "\n  %d = " + opcode +
         " %x\n}\n";
}

std::string nops(const std::string& count) { return "for i in range(0, " + count + ") { S_NOP 0 }"; }

// On a function with that many roots of the rule.
Outcome run(const std::string& command, const std::string& rules, int roots = 1) {
  const Sandbox sandbox;
  std::string dump = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\nbody: |\n  bb.0:\n";
  for (int root = 0; root < roots; ++root)
    dump += "    %" + std::to_string(root) + ":vgpr_32 = V_NOT_B32_e64 1, implicit $exec\n";
  sandbox.write("a.mir", dump + "    S_ENDPGM 0\n...\n");
  sandbox.write("a.rules", rules);
  return sandbox.run("remir " + command);
}

const std::string kRewrite = "rewrite --rules a.rules a.mir -o b.mir";

}  // namespace

TEST_CASE("lint finds an emit that repeats past the limit") {
  const std::string wide = "if width(%x) == 32 { ";
  for (const std::string& lines :
       {nops("4097"), nops("2049") + "\n" + nops("2048"), "for j in range(0, 64) { " + nops("64") + " }",
        wide + nops("5000") + " }", "for j in range(0, width(%x)) { " + nops("4096") + " }",
        std::string("S_NOP 0, for i in range(0, 4097) { implicit %x }")}) {
    const Outcome outcome = run("lint a.rules", rule_with(lines));
    CHECK_MESSAGE(outcome.exit == 1, lines, outcome.out, outcome.err);
    CHECK(contains(outcome.out + outcome.err, "the limit is 4096 [limit]"));
  }
  for (const std::string& lines : {nops("4096"), wide + nops("3000") + " } else { " + nops("3000") + " }"}) {
    const std::string rules = rule_with(lines) + "pass p { once r }\n";
    CHECK_MESSAGE(run("lint a.rules", rules).exit == 0, lines);
    CHECK(contains(run(kRewrite, rules).err, "1 rewrite"));
  }
}

TEST_CASE("a rule that grows a function for ever is refused") {
  const std::string rules = rule_with(nops("3000"), "V_NOT_B32_e64");
  const Outcome outcome = run(kRewrite, rules);
  CHECK(outcome.exit == 2);
  CHECK_MESSAGE(contains(outcome.err, "grows past the limit of 30000 changes; one lap is: r -> r"),
                outcome.err);
  const Outcome linted = run("lint a.rules", rules);
  CHECK(contains(linted.out + linted.err, "r matches its own result for ever"));
}

TEST_CASE("so are steps that each end, but let it grow without measure") {
  std::string rules =
      rule_with("for i in range(0, 99) { _ = V_NOT_B32_e64 %x }", "V_NOT_B32_e64") + "pass p {\n";
  for (int step = 0; step < 8; ++step) rules += "  once r\n";
  const Outcome outcome = run(kRewrite, rules + "}\n");
  CHECK(outcome.exit == 2);
  CHECK_MESSAGE(contains(outcome.err, "r makes 'f' grow past the limit of"), outcome.err);
}

TEST_CASE("and instructions with ever more operands") {
  const Outcome outcome =
      run(kRewrite, rule_with("FAKE_USE for i in range(0, 4000) { %x }", "V_NOT_B32_e64"), 100);
  CHECK(outcome.exit == 2);
  CHECK_MESSAGE(contains(outcome.err, " new operands; one lap is"), outcome.err);
}

TEST_CASE("passes that each run the last one twice are refused when they are read") {
  const auto nested = [](int depth) {
    std::string rules = rule_with("nothing") + "pass p0 { once r }\n";
    for (int level = 1; level <= depth; ++level) {
      const std::string inner = "  run p" + std::to_string(level - 1) + "\n";
      rules.append("pass p" + std::to_string(level) + " {\n").append(inner).append(inner).append("}\n");
    }
    return rules;
  };
  CHECK(run(kRewrite, nested(12)).exit == 0);
  const Outcome outcome = run(kRewrite, nested(30));
  CHECK(outcome.exit == 2);
  CHECK_MESSAGE(contains(outcome.err, "'p13' passes the limit of 4096 steps"), outcome.err);
}

}  // namespace remir
