#include <doctest/doctest.h>

#include <random>

#include "engine/mir/float_literal.h"
#include "engine/mir/memory_operand.h"
#include "engine/mir/opaque.h"
#include "engine/mir/testing/fixtures.h"
#include "engine/mir/testing/whole_file.h"

namespace remir::testing {

TEST_CASE("every form of operand prints as it was read, with or without a description") {
  const std::string text = R"(%0:vreg_64 = IMPLICIT_DEF
undef %sum.sub0:vreg_64 = nnan nsz nofpexcept V_ADD_F32_e64 0, killed %0.sub1, 0, -7, 0, 0, implicit $mode, implicit $exec
dead early-clobber renamable $vgpr0, $vcc = NEW undef $odd, $noreg, implicit-def dead $scc
%1:_(<2 x s16>) = NEW i1 true, i64 -9223372036854775808, i128 18446744073709551616, bfloat 0xR3F80
%2:sgpr(p3) = NEW half 0xH3C00, float 1.500000e+00, float 0x3FFFC00000000000, double 0x7FF8000000000000
NEW target-flags(amdgpu-rel32-lo) @f + 4, @"a, b;" - 8, &memcpy, %const.1 + 16, %jump-table.0, <mcsymbol .Lx>
NEW %bb.0, %stack.2, %fixed-stack.0, %subreg.sub1, target-index(amdgpu-constdata-start) + 4, csr_amdgpu
NEW intrinsic(@llvm.amdgcn.rcp), intpred(ult), floatpred(oeq), shufflemask(0, undef), CustomRegMask($a,$b)
NEW blockaddress(@f, %ir-block."x)y") + 2, .id0_VALU_DEP_1, dbg-instr-ref(1, 0), !{!"a", i32 1}
frame-setup CFI_INSTRUCTION escape 0x0f, 0x09, debug-location !3
DBG_VALUE %0, $noreg, !5, !DIExpression(DW_OP_constu, 1), debug-location !DILocation(line: 1, scope: !4)
INLINEASM &"v_nop ; { $0", 1 /* sideeffect */, 12 /* clobber */, implicit-def $vcc, 9, $vgpr1(tied-def 3), !0
INLINEASM &"", mayload attdialect, regdef-ec:VGPR_32, def $vgpr0, reguse tiedto:$0, $vgpr0(tied-def 3), imm, 1, !0
INLINEASM &"", mayload attdialect, regdef-ec:VGPR_32, def $vgpr1, reguse tiedto:$0, $vgpr1(tied-def 3), imm, 2, !0
INLINEASM &"", attdialect, clobber, implicit-def dead early-clobber $vcc, mem:m, $vgpr1, debug-instr-number 1
S_NOP 0, pre-instr-symbol <mcsymbol a>, mmra !1, debug-instr-number 2 :: (load (s32)), (store (s8) into got)
BUNDLE implicit-def $sgpr0 {
  $sgpr0 = S_MOV_B32 1
  S_NOP 0, implicit internal $sgpr0
}
)";
  CHECK(snippet(text).body() == text);
  CHECK(snippet(text, "riscv64", "").body() == text);
}

TEST_CASE("operands are parsed into values") {
  const Snippet code = snippet(
      "%7:sreg_64 = NEW i8 255, float -2.0, @g - 4, %fixed-stack.1, 4294967296, half 1.0\nNEW %7.sub1");
  const auto operands = instr_at(code.function(), 0).operands;
  CHECK(operands[1].value == -1);
  CHECK(operands[2].value == 0xc0000000);
  CHECK(operands[3].value == -4);
  CHECK(operands[4].value == -2);
  CHECK(operands[5].value == int64_t{1} << 32);
  CHECK(operands[6].value == 0x3c00);
  CHECK(code.function().bits(operands[0]) == 64);
  CHECK(code.function().bits(instr_at(code.function(), 1).operands[0]) == 32);
}

TEST_CASE("registers keep their numbers, however long") {
  for (const std::string number : {"0", "12", "98765", "1234567", "12345678", "4294967295"}) {
    const std::string text = replaced("%#:vgpr_32 = IMPLICIT_DEF\nNEW %#, killed %#\n", "#", number);
    CHECK(snippet(text).body() == text);
  }
}

TEST_CASE("a line that repeats another but for its numbers means what it would alone") {
  const std::string add =
      "%#:vgpr_32 = nofpexcept V_ADD_F32_e64 0, killed %#.sub1, 1, #, 0, 0, implicit $mode, implicit $exec\n";
  const std::string lines =
      "%#:sreg_32 = S_MOV_B32 -#, debug-location !#\n"
      "$vgpr# = V_MOV_B32_e32 $sgpr#, implicit $exec, implicit $vgpr#\n"
      "%1#:_(s32) = G_CONSTANT i32 #\n"
      "%2#:vgpr_32 = SCRATCH_LOAD_DWORD_SADDR %stack.#, #, 0, implicit $exec, implicit $flat_scr :: (load "
      "(s#))\n" +
      replaced(add, "%#", "%3#");
  std::string text;
  for (const std::string number : {"16", "32", "8", "100"}) text += replaced(lines, "#", number);
  const Snippet code = snippet(text);
  CHECK(code.body() == text);
  CHECK(code.function().opaque_instrs().empty());
  CHECK(code.function().bits(instr_at(code.function(), 5).operands[0]) == 32);
  CHECK(instr_at(code.function(), 8).memory[0].bits == 32);

  const Snippet unknown = snippet("$vgpr1 = COPY $vgpr2\n$vgpr1 = COPY $odd");
  CHECK(instr_at(unknown.function(), 1).info == nullptr);
  const Snippet omitted =
      snippet("$sgpr0 = S_NOT_B32 1, implicit-def $scc\n$sgpr0 = S_NOT_B32 1, implicit-def $m0");
  CHECK(instr_at(omitted.function(), 1).operands.back().has(Operand::kOmitted));
  CHECK_THROWS_WITH(snippet("%1:vgpr_32 = COPY $vgpr0\n%2:sreg_32 = COPY %1\n%1:sreg_32 = COPY %2"),
                    doctest::Contains("this register is a 'vgpr_32' elsewhere"));
  CHECK_THROWS_WITH(snippet("%1:sreg_32 = S_MOV_B32 10\n%2:sreg_32 = S_MOV_B32 10x"),
                    doctest::Contains("expected ',' before the next operand"));
}

TEST_CASE("a function counts its instructions through changes") {
  const Snippet code = snippet("%0:vgpr_32 = IMPLICIT_DEF\nDBG_VALUE $vgpr0, $noreg\nS_NOP 0");
  Function& function = code.function();
  function.erase(instr_at(function, 0));
  CHECK((function.instr_count() == 2 && function.has_debug_instrs() && !function.has_virtual_operands()));
  function.erase(instr_at(function, 0));
  CHECK(!function.has_debug_instrs());
  function.roll_back(0);
  CHECK((function.instr_count() == 3 && function.has_debug_instrs() && function.has_virtual_operands()));
}

TEST_CASE("a float's spelling reads back as its bits") {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose
  for (int round = 0; round < 3000; ++round) {
    const unsigned bits = 16U << round % 3;
    const uint64_t pattern = random() >> (64 - bits) >> (round % 5 == 0 ? random() % bits : 0);
    const std::string text = print_float_literal(pattern, bits);
    REQUIRE(parse_float_literal(text.substr(text.find(' ') + 1), bits) == pattern);
  }
  CHECK_FALSE(parse_float_literal("0.1", 32));
  CHECK_FALSE(parse_float_literal("1.0e+300", 32));
}

TEST_CASE("only what the description agrees with is described") {
  const Snippet code = snippet(R"(
    $vgpr0 = V_ADD_F32_e32 $vgpr1, $vgpr2
    $vgpr0 = V_ADD_F32_e32 $vgpr1, implicit $exec
    $vgpr0 = V_ADD_F32_e32 $vgpr1
    $vgpr0 = V_ADD_F32_e64 0, $vgpr1, $vgpr2, 0, 0, 0
    $vgpr0 = COPY $vgpr9999
    V_MISSING
    S_NOP implicit $exec, 0)");
  const Function& function = code.function();
  CHECK(instr_at(function, 0).info != nullptr);
  CHECK(instr_at(function, 6).info != nullptr);
  std::vector<std::string> reasons;
  for (const Instr* instr : function.opaque_instrs()) {
    const std::string message = opaque_warning(function, *instr).message;
    reasons.push_back(message.substr(0, message.find(", so")));
  }
  CHECK(reasons == std::vector<std::string>{"V_ADD_F32_e32 has 2 explicit operands here, not 3",
                                            "V_ADD_F32_e64 takes no '$vgpr2' as its src1_modifiers",
                                            "COPY names a register or subregister here that gcn lacks",
                                            "gcn has no opcode V_MISSING"});
}

TEST_CASE("a line's end is reused only where it means the same") {
  const std::string text = R"(%0:vgpr_32 = IMPLICIT_DEF
S_NOP 0, implicit $exec, debug-location !1
S_NOP 0, implicit $exec, debug-location !1
S_NOP 0, implicit $exec :: (load (s32))
S_NOP 0, implicit $exec :: (load (s32))
NEW i32 1, implicit $exec
NEW i32 1, implicit $exec
S_NOP 0, implicit $strange
S_NOP 0, implicit $strange
)";
  const Snippet code = snippet(text);
  CHECK(code.body() == text);
  CHECK(instr_at(code.function(), 8).info == nullptr);
}

TEST_CASE("memory operands are read and sliced") {
  const Snippet code = snippet(
      "NEW :: (load (<8 x s32>) from %ir.\"a, b\" + 32, basealign 64, !tbaa !1, !range !2, addrspace 1), "
      "(volatile store syncscope(\"agent\") seq_cst (p3) into %stack.0), (load 16, align 4), (load "
      "unknown-size)");
  Function& function = code.function();
  const auto memory = instr_at(function, 0).memory;
  CHECK(memory[0].bits == 256);
  CHECK(memory[0].alignment == 32);
  CHECK(memory[0].address_space == 1);
  CHECK(memory[1].flags == (MemOperand::kStore | MemOperand::kVolatile | MemOperand::kAtomic));
  CHECK(memory[1].bits == 32);
  CHECK(memory[3].bits == 0);
  CHECK(slice_memory(function, memory[0], 16, 16).text ==
        "load (s128) from %ir.\"a, b\" + 48, basealign 64, !tbaa !1, addrspace 1");
  CHECK(slice_memory(function, memory[2], 8, 8).text == "load (s64) from unknown-address + 8, align 4");
}

TEST_CASE("successors are inferred unless they are listed") {
  const Snippet code = snippet(R"(
    bb.0:
      S_CBRANCH_SCC1 %bb.7, implicit undef $scc
    bb.1 (align 16):
      S_BRANCH %bb.0
    bb.7.exit:
      successors:
      %0:vgpr_32 = PHI undef %0, %bb.0
    bb.3:)");
  const auto blocks = code.function().blocks();
  CHECK(blocks[0]->successors == std::pmr::vector<Block*>{blocks[2], blocks[1]});
  CHECK(blocks[1]->successors == std::pmr::vector<Block*>{blocks[0]});
  CHECK(blocks[1]->alignment == 16);
  CHECK(blocks[2]->successors.empty());
  CHECK(code.function().block_numbered(7) == blocks[2]);
  CHECK(code.function().block_numbered(2) == nullptr);
}

}  // namespace remir::testing
