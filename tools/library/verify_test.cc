#include <doctest/doctest.h>

#include <string>

#include "engine/mir/snippet.h"
#include "tools/library/testing/comparing.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string generic(const std::string& lines) { return on_two(lines, "vgpr(s32)"); }

}  // namespace

TEST_CASE("a zero's sign counts unless a flag frees it") {
  const std::string copy = on_two("%r:vgpr_32 = V_MAX_F32_e64 0, %a, 0, %a, 0, 0" + std::string(kFloat));
  const std::string sum = "V_ADD_F32_e64 0, %a, 0, 0, 0, 0" + std::string(kFloat);
  CHECK_FALSE(same(on_two("%r:vgpr_32 = " + sum), copy));
  CHECK(same(on_two("%r:vgpr_32 = nsz " + sum), copy));
  CHECK_FALSE(same(copy, on_two("%r:vgpr_32 = nsz " + sum)));
}

TEST_CASE("nnan and contract allow what they say, and no more") {
  const std::string ordered = "G_FCMP floatpred(olt), %a(s32), %b\n%r:vgpr(s32) = G_SELECT %c(s1), %a, %b";
  const std::string unordered =
      generic("%c:vcc(s1) = G_FCMP floatpred(ult), %a(s32), %b\n%r:vgpr(s32) = G_SELECT %c(s1), %a, %b");
  CHECK_FALSE(same(generic("%c:vcc(s1) = " + ordered), unordered));
  CHECK(same(generic("%c:vcc(s1) = nnan " + ordered), unordered));

  const std::string fused = generic("%r:vgpr(s32) = G_FMA %a, %b, %a");
  const std::string contracted =
      generic("%p:vgpr(s32) = contract G_FMUL %a, %b\n%r:vgpr(s32) = contract G_FADD %p, %a");
  CHECK_FALSE(same(generic("%p:vgpr(s32) = G_FMUL %a, %b\n%r:vgpr(s32) = G_FADD %p, %a"), fused));
  CHECK(same(contracted, fused));
  CHECK_FALSE(same(contracted, generic("%r:vgpr(s32) = G_FMA %a, %b, %b")));
}

TEST_CASE("a NaN's payload, undefined bits and poison raise no alarm") {
  CHECK(same(generic("%p:vgpr(s32) = G_FMUL %a, %b\n%r:vgpr(s32) = G_FNEG %p"),
             on_two("%r:vgpr_32 = V_MUL_F32_e64 1, %a, 0, %b, 0, 0" + std::string(kFloat))));
  const std::string low = "%h:vgpr(s16) = G_TRUNC %a(s32)\n%r:vgpr(s32) = ";
  CHECK(same(generic(low + "G_ANYEXT %h(s16)"), on_two("%r:vgpr_32 = COPY %a")));
  CHECK_FALSE(same(generic(low + "G_ANYEXT %h(s16)"), on_two("%r:vgpr_32 = COPY %b")));
  CHECK_FALSE(same(generic(low + "G_ZEXT %h(s16)"), generic(low + "G_ANYEXT %h(s16)")));
  CHECK(same(generic("%r:vgpr(s32) = G_SHL %a, %b(s32)"),
             on_two("%w:vreg_64 = REG_SEQUENCE %a, %subreg.sub0, %a, %subreg.sub1\n"
                    "%s:vreg_64 = V_LSHLREV_B64_e64 %b, %w, implicit $exec\n%r:vgpr_32 = COPY %s.sub0")));
}

TEST_CASE("a PHI gives each lane the value of its own path") {
  const std::string branches =
      "bb.0:\n  successors: %bb.1, %bb.2\n  %a:vgpr_32 = COPY $vgpr0\n  %b:vgpr_32 = COPY $vgpr1\n"
      "  %c:sreg_64 = V_CMP_LT_U32_e64 %a, %b, implicit $exec\n"
      "  %w:sreg_64 = SI_IF %c, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec\n  "
      "S_BRANCH %bb.1\n"
      "bb.1:\n  successors: %bb.2\n  %t:vgpr_32 = COPY %a\n"
      "bb.2:\n  %r:vgpr_32 = PHI %b, %bb.0, %t, %bb.1\n"
      "  SI_END_CF %w, implicit-def dead $exec, implicit-def dead $scc, implicit $exec\n"
      "  $vgpr0 = COPY %r\n  SI_RETURN implicit $vgpr0\n";
  CHECK(same(branches, on_two("%r:vgpr_32 = V_MIN_U32_e64 %a, %b, implicit $exec")));
  CHECK_FALSE(same(branches, on_two("%r:vgpr_32 = V_MIN_I32_e64 %a, %b, implicit $exec")));
}

TEST_CASE("a lane that has left a loop keeps its PHI") {
  const std::string loop =
      "bb.0:\n  successors: %bb.1\n  %n:vgpr_32 = V_AND_B32_e32 7, $vgpr0, implicit $exec\n"
      "  %z:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n  %none:sreg_64 = S_MOV_B64 0\n"
      "bb.1:\n  successors: %bb.1, %bb.2\n  %i:vgpr_32 = PHI %z, %bb.0, %j, %bb.1\n  %old:sreg_64 = PHI "
      "%none, %bb.0, %done, %bb.1\n"
      "  %j:vgpr_32 = V_ADD_U32_e32 1, %i, implicit $exec\n  %c:sreg_64 = V_CMP_EQ_U32_e64 %i, %n, implicit "
      "$exec\n"
      "  %done:sreg_64 = SI_IF_BREAK %c, %old, implicit-def dead $scc\n"
      "  SI_LOOP %done, %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec\n  S_BRANCH "
      "%bb.2\n"
      "bb.2:\n  SI_END_CF %done, implicit-def dead $exec, implicit-def dead $scc, implicit $exec\n"
      "  $vgpr0 = COPY %i\n  SI_RETURN implicit $vgpr0\n";
  CHECK(same(loop, on_two("%r:vgpr_32 = V_AND_B32_e32 7, %a, implicit $exec")));
}

TEST_CASE("a virtual SGPR keeps each lane's value, and a physical one takes the first") {
  const std::string scalar =
      on_two("%s:sreg_32 = COPY %a\n%t:sreg_32 = S_NOT_B32 %s, implicit-def dead $scc\n%r:vgpr_32 = COPY %t");
  CHECK(same(scalar, on_two("%r:vgpr_32 = V_NOT_B32_e32 %a, implicit $exec")));
  const std::string first =
      on_two("%s:sreg_32_xm0 = V_READFIRSTLANE_B32 %a, implicit $exec\n%r:vgpr_32 = COPY %s");
  CHECK_FALSE(same(on_two("%s:sreg_32 = COPY %a\n%r:vgpr_32 = COPY %s"), first));
  CHECK(same(on_two("%s:sreg_32 = COPY %a\n$sgpr4 = S_MOV_B32 %s\n%r:vgpr_32 = COPY $sgpr4"), first));
  CHECK(same(on_two("$sgpr4 = COPY %a\n%r:vgpr_32 = COPY $sgpr4"), first));
}

TEST_CASE("a scalar load counts dwords on gfx6, and a buffer load bytes") {
  const std::string pointer = "%p:vreg_64 = COPY $vgpr0_vgpr1\n";
  const std::string scalar =
      pointer +
      "%s:sreg_64 = COPY %p\n%r:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %s, 4, 0\nS_ENDPGM 0, implicit %r\n";
  const auto buffer = [&](const std::string& offset) {
    return pointer +
           "%z:sreg_64 = S_MOV_B64 0\n%f:sreg_64 = S_MOV_B64_IMM_PSEUDO 263882790666240\n"
           "%d:sgpr_128 = REG_SEQUENCE %z, %subreg.sub0_sub1, %f, %subreg.sub2_sub3\n"
           "%r:vgpr_32 = BUFFER_LOAD_DWORD_ADDR64 %p, %d, 0, " +
           offset + ", 0, 0, implicit $exec\nS_ENDPGM 0, implicit %r\n";
  };
  CHECK(same(scalar, buffer("16"), "tahiti"));
  CHECK_FALSE(same(scalar, buffer("4"), "tahiti"));
}

TEST_CASE("stack objects are compared with merged and with resolved ones") {
  const auto store = [](const std::string& form, const std::string& offset) {
    return "    BUFFER_STORE_DWORD_" + form + ", " + offset + ", 0, 0, implicit $exec\n";
  };
  const std::string rsrc = "$sgpr0_sgpr1_sgpr2_sgpr3";
  const std::string source =
      with_stack("  - { id: 0, size: 12, alignment: 4 }\n  - { id: 1, size: 8, alignment: 16 }\n",
                 store("OFFEN $vgpr0, %stack.1, " + rsrc + ", 0", "4"));
  const std::string merged = "  - { id: 0, size: 24, alignment: 16 }\n";
  CHECK(same(source, with_stack(merged, store("OFFEN $vgpr0, %stack.0, " + rsrc + ", 0", "20"))));
  CHECK_FALSE(same(source, with_stack(merged, store("OFFEN $vgpr0, %stack.0, " + rsrc + ", 0", "16"))));
  const std::string placed =
      "  - { id: 0, offset: 8, size: 12, alignment: 4 }\n  - { id: 1, offset: 0, size: 8, alignment: 16 }\n";
  CHECK(same(source, with_stack(placed, store("OFFSET $vgpr0, " + rsrc + ", $sgpr32", "4"))));
  CHECK_FALSE(same(source, with_stack(placed, store("OFFSET $vgpr0, " + rsrc + ", $sgpr32", "40"))));

  const std::string outside = with_stack("  - { id: 0, size: 4 }\n  - { id: 1, size: 4 }\n",
                                         store("OFFEN $vgpr0, %stack.0, " + rsrc + ", 0", "4"));
  const std::string other = with_stack("  - { id: 0, size: 4 }\n  - { id: 1, size: 4 }\n",
                                       store("OFFEN $vgpr1, %stack.0, " + rsrc + ", 0", "4"));
  CHECK(same(outside, outside));
  CHECK(contains(compare(outside, other).cause, "leave a stack object"));
}

TEST_CASE("stores, calls, the lane mask and saved registers are observed") {
  const auto store = [](const std::string& offset) {
    return "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, " + offset + ", 0, implicit $exec\nS_ENDPGM 0\n";
  };
  CHECK(same(store("4"), store("4")));
  CHECK_FALSE(same(store("4"), store("8")));
  CHECK_FALSE(same("S_ENDPGM 0\n", store("8")));
  const auto call = [](const std::string& argument) {
    return "$vgpr0 = COPY " + argument +
           "\n$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0, implicit-def "
           "$vgpr0\nSI_RETURN implicit $vgpr0\n";
  };
  CHECK(same(call("$vgpr1"), call("$vgpr1")));
  CHECK_FALSE(same(call("$vgpr1"), call("$vgpr2")));
  CHECK_FALSE(same("SI_RETURN\n", "$exec = S_MOV_B64 -1\nSI_RETURN\n"));
  CHECK(same("SI_RETURN\n", "$vgpr39 = V_MOV_B32_e32 0, implicit $exec\nSI_RETURN\n"));
  CHECK_FALSE(same("SI_RETURN\n", "$vgpr40 = V_MOV_B32_e32 0, implicit $exec\nSI_RETURN\n"));
  CHECK_FALSE(same("$sgpr4 = S_MOV_B32 1\n", "$sgpr4 = S_MOV_B32 2\n"));
}

TEST_CASE("an access wraps at the end of LDS") {
  const std::string address = "%p:vgpr_32 = V_MOV_B32_e32 -4, implicit $exec\n%r:vreg_64 = ";
  CHECK(same(address + "DS_READ_B64_gfx9 %p, 0, 0, implicit $exec\nS_ENDPGM 0, implicit %r\n",
             address + "DS_READ2_B32_gfx9 %p, 0, 1, 0, implicit $exec\nS_ENDPGM 0, implicit %r\n"));
}

TEST_CASE("a write to one lane keeps the others") {
  const std::string written = on_two("%r:vgpr_32 = V_WRITELANE_B32 7, 3, %a");
  CHECK(same(written, "$vgpr0 = V_WRITELANE_B32 7, 3, $vgpr0\nSI_RETURN implicit $vgpr0\n"));
  CHECK_FALSE(same(written, on_two("%r:vgpr_32 = V_WRITELANE_B32 7, 3, %b")));
}

TEST_CASE("wave32 has its own masks") {
  const std::string select = on_two(
      "V_CMP_LT_I32_e32 %b, %a, implicit-def $vcc, implicit $exec\n"
      "%r:vgpr_32 = V_CNDMASK_B32_e32 %a, %b, implicit $vcc, implicit $exec");
  CHECK(same(select, on_two("%r:vgpr_32 = V_MIN_I32_e64 %a, %b, implicit $exec"), "gfx1030"));
  CHECK_FALSE(same(select, on_two("%r:vgpr_32 = V_MAX_I32_e64 %a, %b, implicit $exec"), "gfx1030"));
}

TEST_CASE("events keep their operands, their order and their place among the stores") {
  const auto body = [](const std::string& lines) { return on_two(lines + "%r:vgpr_32 = COPY %a"); };
  const std::string store = "DS_WRITE_B32_gfx9 %a, %b, 0, 0, implicit $exec\n";
  CHECK(same(body("S_BARRIER\nS_SLEEP 1\n"), body("S_BARRIER\nS_SLEEP 1\n")));
  CHECK(contains(compare(body("S_SLEEP 1\n"), body("S_SLEEP 2\n")).difference,
                 "sleep(0x1) after 0 events and 0 stored words happens in the first, but not in the second"));
  CHECK_FALSE(same(body("S_BARRIER\nS_SLEEP 1\n"), body("S_SLEEP 1\nS_BARRIER\n")));
  CHECK_FALSE(same(body(store + "S_BARRIER\n"), body("S_BARRIER\n" + store)));
  CHECK_FALSE(same(body(""), body("S_BARRIER\n")));
}

TEST_CASE("a wait may be added, but goes only after allocation") {
  const auto body = [](const std::string& lines) { return on_two(lines + "%r:vgpr_32 = COPY %a"); };
  CHECK(same(body("S_NOP 0\n"), body("S_WAITCNT 0\nS_NOP 0\nS_NOP 0\n")));
  CHECK_FALSE(same(body("S_NOP 0\nS_NOP 0\n"), body("S_NOP 0\n")));
  CHECK_FALSE(same(body("ATOMIC_FENCE 5, 2\n"), body("ATOMIC_FENCE 2, 5\n")));
  CHECK(same(body("ATOMIC_FENCE 5, 2\n"), "S_WAITCNT 0\nSI_RETURN implicit $vgpr0\n"));
}

TEST_CASE("an implicit operand that is undef is undefined") {
  const auto select = [](const std::string& flag) {
    return on_two("%s:sreg_32 = S_CSELECT_B32 1, 0, implicit " + flag + "\n%r:vgpr_32 = COPY %s");
  };
  const std::string one = on_two("%r:vgpr_32 = V_MOV_B32_e32 1, implicit $exec");
  CHECK(same(select("undef $scc"), one));
  CHECK_FALSE(same(select("$scc"), one));
}

TEST_CASE("a scalar sum takes any set bit of a mask for its carry") {
  const std::string sum =
      "%h:sreg_32, %e:sreg_64_xexec = S_ADD_CO_PSEUDO 0, 0, %c, implicit-def dead $scc\n%r:vgpr_32 = COPY %h";
  const std::string scalar = on_two(
      "%s:sreg_32 = COPY %a\n%d:sreg_32, %c:sreg_64_xexec = S_UADDO_PSEUDO %s, -9, implicit-def dead $scc\n" +
      sum);
  const std::string low = "%d:vgpr_32, %c:sreg_64_xexec = V_ADD_CO_U32_e64 %a, -9, 0, implicit $exec\n";
  CHECK_FALSE(same(scalar, on_two(low + sum)));
  CHECK(same(scalar,
             on_two(low + "%r:vgpr_32, %e:sreg_64_xexec = V_ADDC_U32_e64 0, 0, %c, 0, implicit $exec")));
}

TEST_CASE("a branch on a value of each lane takes each lane's own bit") {
  const auto branch = [](const std::string& condition) {
    return "bb.0:\n  %c:sreg_32 = V_CMP_LT_U32_e64 $vgpr0, $vgpr1, implicit $exec\n"
           "  %v:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, -1, %c, implicit $exec\n  %w:sreg_32 = SI_IF " +
           condition + ", %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec\nbb.1:\n  SI_RETURN\n";
  };
  const Equivalence result = compare(branch("%v"), branch("%c"), "gfx1030");
  CHECK(result.verdict == Equivalence::kNoDifference);
  CHECK(result.discarded.empty());
}

TEST_CASE("a function that never ends is undecided") {
  const std::string endless = "bb.0:\n  S_BRANCH %bb.0\n";
  CHECK(contains(compare(endless, endless).cause, "step limit"));
}

TEST_CASE("the first rewrite that makes a difference is named") {
  const Snippet snippet(
      "$sgpr4 = S_MOV_B32 1\n$sgpr5 = S_MOV_B32 2\n$sgpr6 = S_MOV_B32 3\nSI_RETURN implicit $sgpr5\n",
      {.target = {built_in().targets, "amdgcn--", "gfx900"}});
  const auto erase_moves = [](Function& function, PassRun& run) {
    for (const std::string_view rule : {"first", "second", "third"}) {
      if (run.rewrites_left == 0) return;
      --run.rewrites_left;
      function.erase(*function.blocks()[0]->first);
      ++run.fired[run.last_rule = rule];
    }
  };
  const Pass pass{.transform = erase_moves};
  const ModuleResult result =
      Session{.registry = built_in(), .passes = {&pass}, .verify = true}.rewrite(snippet.module());
  CHECK(result.exit == Exit::kCheckFailed);
  CHECK(result.text == snippet.module().file().text());
  CHECK(contains(result.diagnostics.back().message, "after rewrite 2, by rule second"));
  CHECK(contains(result.diagnostics.back().message, "- $sgpr5 = S_MOV_B32 2"));
}

}  // namespace remir
