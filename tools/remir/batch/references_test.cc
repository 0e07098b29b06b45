// What points at an instruction follows it through a rewrite.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string rewritten(const std::string& options, const std::string& text) {
  const Sandbox sandbox;
  sandbox.write("a.mir", text);
  sandbox.write("drop.rules", "target x86\nrule drop {\n  match CALL64r $rdx, ..\n  emit nothing\n}\n");
  const Outcome outcome = sandbox.run("remir rewrite " + options + " a.mir");
  INFO(outcome.err);
  CHECK(outcome.exit == 0);
  return outcome.out;
}

std::string x86_function(const std::string& keys, const std::string& annotations, const std::string& rest) {
  return "# RUN: llc -mtriple=x86_64-linux\n---\nname: f\ntracksRegLiveness: true\n" + keys +
         "body: |\n  bb.0:\n    liveins: $rdi, $rsi, $rdx\n    $rax = MOV64rm $rdi, 1, $noreg, 8, $noreg" +
         annotations + " :: (load (s64))\n" + rest + "    RET64 implicit $rax\n...\n";
}

// Its place among the instructions.
size_t line_of(const std::string& text, const std::string& part) {
  const size_t start = text.find("liveins:");
  return std::count(text.begin() + start, text.begin() + text.find(part, start), '\n') - 1;
}

std::string frame_function(const std::string& debug_lines, const std::string& variable = "") {
  return "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900\n---\nname: f\nstack:\n  - { id: 0, size: 24 }\n"
         "  - { id: 1, size: 4 }\n  - { id: 2, size: 4" +
         variable + " }\nbody: |\n  bb.0:\n" + debug_lines +
         "    $vgpr0 = V_MOV_B32_e32 %stack.0, implicit $exec\n    SI_RETURN implicit $vgpr0\n...\n";
}

const std::string kDebugValues = R"(    DBG_VALUE %stack.1, $noreg, !1, !DIExpression(DW_OP_deref)
    DBG_VALUE %stack.1, $noreg, !2, !DIExpression(DW_OP_LLVM_fragment, 0, 32)
    DBG_VALUE_LIST !3, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), 5, %stack.1
)";

}  // namespace

TEST_CASE("a call site follows its call") {
  const std::string keys = "callSites:\n  - { bb: 0, offset: 1, fwdArgRegs: [] }\n  - { bb: 0, offset: 2 }\n";
  const std::string calls = "    CALL64r $rdx, csr_64\n    CALL64r $rsi, csr_64\n";
  const std::string split = rewritten("--passes x86-split-access", x86_function(keys, "", calls));
  REQUIRE(line_of(split, "CALL64r $rdx") > 1);
  CHECK(contains(split, "offset: " + std::to_string(line_of(split, "CALL64r $rdx")) + ", fwdArgRegs: [] }"));
  CHECK(contains(split, "offset: " + std::to_string(line_of(split, "CALL64r $rsi")) + " }"));
  CHECK(contains(rewritten("--rules drop.rules", x86_function(keys, "", calls)),
                 "callSites:\n  - { bb: 0, offset: 1 }\nbody"));
}

TEST_CASE("symbols stand before the first new line and after the last") {
  const std::string split = rewritten(
      "--passes x86-split-access",
      x86_function("", ", pre-instr-symbol <mcsymbol \"a, b\">, post-instr-symbol <mcsymbol c>", ""));
  CHECK(line_of(split, "pre-instr-symbol <mcsymbol \"a, b\">") == 0);
  CHECK(line_of(split, "post-instr-symbol <mcsymbol c>") == line_of(split, "RET64") - 1);
  CHECK(line_of(split, "RET64") > 1);
}

TEST_CASE("a debug number goes to the last write of its value") {
  const std::string split =
      rewritten("--passes x86-split-access", x86_function("", ", debug-instr-number 4", ""));
  CHECK(split.find("debug-instr-number 4") == split.rfind("debug-instr-number"));
  CHECK(line_of(split, "debug-instr-number 4") == line_of(split, "RET64") - 1);
}

TEST_CASE("a result that changes its place gets a substitution") {
  const std::string shrunk = rewritten("--passes gcn-shrink", R"(# RUN: llc -mtriple=amdgcn -mcpu=gfx900
---
name: f
debugValueSubstitutions: []
body: |
  bb.0:
    $vgpr0, $vcc = V_ADD_CO_U32_e64 $vgpr0, $vgpr1, 0, implicit $exec, debug-instr-number 1
    DBG_INSTR_REF !1, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(7, 0)
    SI_RETURN implicit $vgpr0, implicit $vcc
...
)");
  CHECK(contains(shrunk, "implicit $exec, debug-instr-number 8\n"));
  CHECK(contains(shrunk, "{ srcinst: 1, srcop: 0, dstinst: 8, dstop: 0, subreg: 0 }"));
  CHECK(contains(shrunk, "{ srcinst: 1, srcop: 1, dstinst: 8, dstop: 3, subreg: 0 }"));
}

TEST_CASE("a debug value follows its stack object into the merged one") {
  const std::string merged = rewritten("--passes gcn-resolve-frame-index", frame_function(kDebugValues));
  CHECK(contains(merged, "%stack.3, $noreg, !1, !DIExpression(DW_OP_plus_uconst, 24, DW_OP_deref)"));
  CHECK(contains(merged,
                 "!2, !DIExpression(DW_OP_plus_uconst, 24, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 32)"));
  CHECK(contains(merged, "DW_OP_LLVM_arg, 1, DW_OP_plus_uconst, 24, DW_OP_plus), 5, %stack.3"));
  CHECK(contains(
      rewritten("--passes gcn-resolve-frame-index", frame_function("", ", debug-info-variable: '!1'")),
      "{ id: 2, size: 4, debug-info-variable: '!1' }"));
}

TEST_CASE("and to its address in the frame") {
  const std::string placed = rewritten("--passes gcn-eliminate-frame-index", frame_function(kDebugValues));
  CHECK(contains(
      placed,
      "$sgpr32, $noreg, !1, !DIExpression(DW_OP_constu, 6, DW_OP_shr, DW_OP_plus_uconst, 24, DW_OP_deref)"));
  CHECK_FALSE(contains(placed, "%stack"));
}

}  // namespace remir
