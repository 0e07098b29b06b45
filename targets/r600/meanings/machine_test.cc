#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string run(const std::string& body, const std::string& flags, const std::string& header = "") {
  std::string text = "---\nname: f\n" + header + "body: |\n  bb.0:\n";
  std::istringstream lines(body);
  for (std::string line; std::getline(lines, line);) text += "    " + line + "\n";
  const Sandbox sandbox;
  sandbox.write("f.mir", text);
  const Outcome outcome = sandbox.run("remir run f.mir --mtriple r600 --mcpu cypress " + flags);
  return outcome.out + outcome.err;
}

// `first` and `second` are a register with its neg, rel, abs and sel.
std::string binary(const std::string& head, const std::string& first, const std::string& second,
                   int last = 1) {
  return fmt::format("{} 0, 0, 1, 0, 0, 0, {}, {}, {}, $pred_sel_off, 0, 0\n", head, first, second, last);
}

std::string plain(const std::string& reg) { return reg + ", 0, 0, 0, -1"; }

TEST_CASE("a group reads before it writes") {
  const std::string out =
      run(binary("$t0_x = ADD_INT", plain("$t0_y"), plain("$zero"), 0) +
              binary("$t0_y = ADD_INT", plain("$t0_x"), plain("$one_int")) + "RETURN implicit $t0_xy",
          "--set t0_x=5 --set t0_y=9");
  CAPTURE(out);
  CHECK(contains(out, "$t0_x = 0x00000009"));
  CHECK(contains(out, "$t0_y = 0x00000006"));
}

TEST_CASE("abs comes before neg, on integers too, and a clamp makes 0 of a NaN") {
  const std::string out = run(binary("$t1_x = OR_INT", "$t0_x, 1, 0, 1, -1", plain("$zero")) +
                                  "$t1_y = MOV 1, 0, 0, 1, $t0_y, 0, 0, 0, -1, 1, $pred_sel_off, 0, 0\n"
                                  "RETURN implicit $t1_x, implicit $t1_y",
                              "--set t0_x=0x80000005 --set t0_y=0x7fc00000");
  CAPTURE(out);
  CHECK(contains(out, "$t1_x = 0x80000005"));
  CHECK(contains(out, "$t1_y = 0x00000000"));
}

TEST_CASE("an indirect access stays inside the frame") {
  const std::string body =
      "R600_RegisterStore $t0_x, $t0_y, 2, 0\n$t0_z = R600_RegisterLoad $indirect_base_addr, 3, 0\nRETURN "
      "implicit $t0_z";
  const std::string stack = "stack:\n  - { id: 0, size: 8, alignment: 4 }\n";
  CHECK(contains(run(body, "--set t0_x=7 --set t0_y=1", stack), "$t0_z = 0x00000007"));
  CHECK(contains(run(body, "--set t0_x=7 --set t0_y=2", stack), "outside the stack frame"));
}

TEST_CASE("a scheduled kernel reads its table through the constant cache, a literal and the last result") {
  const Outcome outcome =
      Sandbox().run("remir run $DATA/testdata/r600/lookup.final.mir --memory constant0:36=0x100,3");
  CHECK(contains(outcome.out, "global memory at 0x100 = 0xc0000000"));
}

TEST_CASE("the control-flow program loops until it breaks") {
  // do { x += 1; n -= 1 } while (n != 0); out[index] = x
  const std::string body =
      "WHILE_LOOP_EG 6\nCF_ALU_PUSH_BEFORE 8, 0, 0, 0, 0, 0, 0, 2, 1\nCF_JUMP_EG 5, 1\nLOOP_BREAK_EG "
      "5\nPOP_EG 5, 1\n"
      "END_LOOP_EG 1\nRAT_WRITE_CACHELESS_32_eg $t0_x, $t1_x, 0\nCF_END_EG\nALU_CLAUSE 8\n" +
      binary("$t0_x = ADD_INT", plain("$t0_x"), plain("$one_int"), 0) +
      binary("$t0_y = SUB_INT", plain("$t0_y"), plain("$one_int")) +
      "$predicate_bit = PRED_SETE_INT 1, 0, 0, 0, 0, 0, $pv_y, 0, 0, 0, -1, $zero, 0, 0, 0, -1, 1, "
      "$pred_sel_off, 0, 0";
  CHECK(contains(run(body, "--set t0_x=10 --set t0_y=3 --set t1_x=4"), "global memory at 0x10 = 0x0000000d"));
}

}  // namespace
}  // namespace remir
