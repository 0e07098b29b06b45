#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// Its first instruction is on line 8.
std::string dump_of(const std::string& lines) {
  return "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n"
         "    liveins: $vgpr0, $sgpr4, $vgpr2_vgpr3\n" +
         lines + "...\n";
}

std::string all_of(const Outcome& outcome) { return outcome.out + outcome.err; }

void expect(const Sandbox& sandbox, const std::string& command, int exit, const std::string& part) {
  const Outcome outcome = sandbox.run("remir " + command);
  INFO(command, "\n", all_of(outcome));
  CHECK(outcome.exit == exit);
  CHECK(contains(all_of(outcome), part));
}

}  // namespace

TEST_CASE("a failed selection names the closest rule for that opcode, or none") {
  const Sandbox sandbox;
  sandbox.write("s.rules", R"(target gcn
rule absorb for S in sources { match i: any { S: (COPY %x), .. }
                               emit i with { S: %x } }
rule drop { match i: any { .. }
            where unread: is_dead(i)
            emit nothing }
rule root { match %d:vgpr(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.sqrt), %x
            emit %d = V_SQRT_F32_e64 { src0: %x } }
rule count { match %d:vgpr(s32) = G_CTPOP %x
             emit %d = V_BCNT_U32_B32_e64 %x, 0 }
rule left { match i: any { .. }
            where generic: is_generic(i)
            refuse "left ", opcode(i) }
pass select { once absorb, drop, root, count
              once left }
)");
  const auto check = [&](const std::string& pass, const std::string& line, const std::string& message) {
    sandbox.write("a.mir", dump_of("    %v:vgpr(s32) = COPY $vgpr0\n    %s:sgpr(s32) = COPY $sgpr4\n"
                                   "    %w:vgpr(s64) = COPY $vgpr2_vgpr3\n    " +
                                   line + "\n    S_ENDPGM 0, implicit %r\n"));
    expect(sandbox, "rewrite " + pass + " a.mir", 2, message);
  };
  const std::string own = "--rules s.rules";
  check(own, "%r:vgpr(s32) = G_SDIV %v, %v", "left G_SDIV\n");
  check(own, "%r:vgpr(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.rcp), %v", "left G_INTRINSIC\n");
  check(own, "%r:vgpr(s64) = G_CTPOP %w", "(count stops at match: found %r:vgpr(s64), not the type s32)");
  check(own, "%r:sgpr(s32) = G_CTPOP %s", "(count stops at match: found %r:sgpr(s32), not in vgpr)");
  // Compiled rules say the same.
  check("--passes gcn-select", "%r:vgpr(s32) = G_FPOW %v, %v", "no rule selects this G_FPOW\n");
  check("--passes gcn-select", "%r:sgpr(s32) = G_FADD %s, %s", "gfx900 has no S_ADD_F32)");
  check("--passes gcn-select", "%r:sgpr(s32) = G_FCANONICALIZE %s", "found %r:sgpr(s32), not in vgpr)");
  check("--passes gcn-select", "%r:vgpr(s64) = G_FLOG2 %w", "found %r:vgpr(s64), not the type s");
}

TEST_CASE("a failed class or type match shows what was found") {
  const Sandbox sandbox;
  sandbox.write("a.rules", R"(target gcn
rule scalar { match %d = V_NOT_B32_e64 %x:sreg_32
              emit %d = V_XOR_B32_e64 %x, -1 }
rule typed { match %d = V_BFREV_B32_e64 %x(s32)
             emit %d = %x }
)");
  sandbox.write("a.mir", dump_of("    %0:vgpr_32 = V_NOT_B32_e64 $vgpr0, implicit $exec\n"
                                 "    %1:vgpr_32 = V_NOT_B32_e64 %0, implicit $exec\n"
                                 "    %2:vgpr_32 = V_NOT_B32_e64 5, implicit $exec\n"
                                 "    %3:vgpr_32 = V_BFREV_B32_e64 %1, implicit $exec\n"
                                 "    S_ENDPGM 0, implicit %2, implicit %3\n"));
  for (const char* note :
       {"found $vgpr0, of bank vgpr, not in sreg_32", "found %0:vgpr_32, of bank vgpr, not in sreg_32",
        "found 5, which is no register", "found %1:vgpr_32, of bank vgpr, not the type s32"})
    expect(sandbox, "explain --rules a.rules a.mir", 0, note);
}

TEST_CASE("explain leads with rewrites and near misses, and only counts roots with another producer") {
  const Sandbox sandbox;
  sandbox.write("a.rules", R"(target gcn
rule field {
  match %s = V_LSHRREV_B32_e64 { src0: %n, src1: %x }
        %d = V_AND_B32_e64 { src0: %s, src1: const k }
  where byte: k == 255
  emit  %d = V_BFE_U32_e64 { src0: %x, src1: %n, src2: 8 }
}
)");
  std::string lines = "    %not:vgpr_32 = V_NOT_B32_e64 $vgpr0, implicit $exec\n";
  for (int number = 100; number < 140; ++number)
    lines += "    %" + std::to_string(number) + ":vgpr_32 = V_AND_B32_e64 %not, 1, implicit $exec\n";
  sandbox.write("a.mir", dump_of(lines + "    %s:vgpr_32 = V_LSHRREV_B32_e64 8, $vgpr0, implicit $exec\n"
                                         "    %k:sreg_32 = S_MOV_B32 255\n"
                                         "    %near:vgpr_32 = V_AND_B32_e64 %s, 6, implicit $exec\n"
                                         "    %hit:vgpr_32 = V_AND_B32_e64 %s, %k, implicit $exec\n"
                                         "    S_ENDPGM 0, implicit %near, implicit %hit\n"));
  const std::string out = sandbox.run("remir explain --rules a.rules a.mir").out;
  INFO(out);
  CHECK(out.starts_with("a.mir:52: %hit"));
  CHECK(contains(out, "\na.mir:51: %near"));
  CHECK(out.ends_with("     40  field stops at match: the producer is another opcode\n"));
  CHECK(!contains(out, "%100"));
  expect(sandbox, "explain --rules a.rules a.mir --line 9", 0, "found V_NOT_B32_e64 at line 8");
  expect(sandbox, "explain --rules a.rules a.mir --all", 0, "a.mir:48: %139");
}

TEST_CASE("list shows the public passes on one screen, and a pass's rules when it is named") {
  const Sandbox sandbox;
  const std::string out = sandbox.run("remir list").out;
  CHECK(std::ranges::count(out, '\n') <= 30);
  CHECK(contains(out, "\ngcn-fold-omod  "));
  CHECK(!contains(out, "fold_omod"));
  CHECK(!contains(out, "gcn-place-stack-objects"));
  expect(sandbox, "list gcn-fold-omod", 0, "fold_omod");
  expect(sandbox, "list --all", 0, "gcn-place-stack-objects");
  expect(sandbox, "list gcn-optimize", 0, "run gcn-cse if ssa");
}

TEST_CASE("describe knows built-ins, classes, banks and attributes") {
  const Sandbox sandbox;
  expect(sandbox, "describe one_user", 0, "one_user(%x)\n    whether exactly one instruction reads");
  expect(sandbox, "describe is_pow2", 0, "exactly one bit is set");
  expect(sandbox, "describe reassoc", 0, "any other flag");
  expect(sandbox, "describe m.align", 0, "Memory operands");
  expect(sandbox, "describe vreg_64", 0, "$vgpr0_vgpr1, ");
  expect(sandbox, "describe lane_mask", 0, "with +wavefrontsize32");
  expect(sandbox, "describe vgpr", 0, "vgpr_32");
  expect(sandbox, "describe cpu.generation", 0, "gfx900");
  expect(sandbox, "describe e32", 0, "opcode attribute of gcn");
  expect(sandbox, "describe --search pow2", 0, "is_pow2\n");
  expect(sandbox, "describe one_usr", 2, "did you mean 'one_user'?");
}

TEST_CASE("a star in an opcode stands for any text") {
  const Sandbox sandbox;
  sandbox.write("a.mir", dump_of("    %0:vgpr_32 = V_ADD_U32_e32 1, $vgpr0, implicit $exec\n"
                                 "    %1:vgpr_32 = V_ADD_U32_e64 %0, %0, 1, implicit $exec\n"
                                 "    %2:vgpr_32 = V_SUB_U32_e64 %1, 8, 0, implicit $exec\n"
                                 "    S_ENDPGM 0, implicit %2\n"));
  expect(sandbox, "match -c 'V_ADD_*' a.mir", 0, "a.mir:2\n");
  expect(sandbox, "match -c '*_U32_e64' a.mir", 0, "a.mir:2\n");
  expect(sandbox, "match -c '[V_ADD*, S_ENDPGM]' a.mir", 0, "a.mir:3\n");
  expect(sandbox, "match -c 'V_* { clamp: true, .. }' a.mir", 0, "a.mir:1\n");
  expect(sandbox, "match 'V_SUB_* { src0: (V_ADD_*), .. }' a.mir", 0, "a.mir:10: %2");
  expect(sandbox, "match 'V_ADDD_*' a.mir", 2, "<pattern>:1:1: error: no opcode is called 'V_ADDD_*'");
  sandbox.write("a.rules", R"(target gcn
rule product for K in [4] { match %d = V_SUB_U32_e64 { src0: %x, src1: (K*2) }
                            emit %d = V_ADD_U32_e64 %x, -8 }
)");
  expect(sandbox, "rewrite --rules a.rules a.mir", 0, "V_ADD_U32_e64 %1, -8");
}

}  // namespace remir
