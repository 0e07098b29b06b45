#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

constexpr std::string_view kProve = "remir prove --timeout 300 ";

Outcome prove(std::string_view body, std::string_view target = "gcn") {
  const Sandbox sandbox;
  sandbox.write("r.rules", "target " + std::string(target) + "\nrule r {\n" + std::string(body) + "\n}\n");
  return sandbox.run(std::string(kProve) + "r.rules");
}

// The rule is proved, and with `right` replaced by `wrong` it is refuted.
void check_both(std::string body, std::string_view right, std::string_view wrong,
                std::string_view target = "gcn") {
  INFO(body);
  const Outcome proved = prove(body, target);
  CHECK_MESSAGE(proved.exit == 0, proved.out, proved.err);
  const Outcome refuted = prove(body.replace(body.find(right), right.size(), wrong), target);
  CHECK_MESSAGE(contains(refuted.out, "r: refuted"), refuted.out, refuted.err);
  CHECK(refuted.exit == 1);
}

TEST_CASE("a counterexample has the rule's own names, and is a test that the rule fails") {
  const Sandbox sandbox;
  sandbox.write("r.rules", R"(target gcn
rule through_abs {
  match sum: %x = V_ADD_F32_e64 { src0: %a, src1: %b }
             %r = V_MAX_F32_e64 { src0: %x, src1: |%x|, clamp: true }
  emit  %r = sum with { clamp: true }
}
)");
  const Outcome outcome = sandbox.run(std::string(kProve) + "r.rules");
  CHECK(outcome.exit == 1);
  for (const char* part : {"r.rules:2: through_abs: refuted", "%a = ", "%b = ", "%r is 0x"})
    CHECK(contains(outcome.out, part));
  sandbox.write("r.rules", sandbox.read("r.rules") + outcome.out.substr(outcome.out.find("test \"")));
  CHECK(contains(sandbox.run("remir test r.rules").out, "unwanted match"));
}

// The rule is refuted, and the printed test fails on it.
void check_counterexample(const std::string& text) {
  const Sandbox sandbox;
  sandbox.write("r.rules", text);
  const Outcome outcome = sandbox.run(std::string(kProve) + "r.rules --rule r");
  INFO(text, outcome.out, outcome.err);
  REQUIRE(contains(outcome.out, "r: refuted"));
  CHECK(contains(outcome.out, "on the emulator, "));
  sandbox.write("r.rules", text + outcome.out.substr(outcome.out.find("test \"")));
  CHECK(contains(sandbox.run("remir test r.rules").out, "unwanted match"));
}

TEST_CASE("the test of a counterexample fails on its rule, whatever the inputs are") {
  for (const std::string body :
       {// Constant vectors.
        R"(match %d(<2 x s16>) = G_ADD %x, const k
              where small: k < 70000
              emit %d = G_OR %x, %x)",
        // Registers that no move fills.
        R"(match %d = COPY %x:vreg_128
              emit %d = REG_SEQUENCE %x.sub1, .sub0, %x.sub0, .sub1, %x.sub2, .sub2, %x.sub3, .sub3)",
        "match %d(s128) = G_XOR %a, %b\nemit %d = G_OR %a, %b",
        // One value of a physical register.
        R"(match %d = S_ADD_U32 { src0: $m0, src1: 0 }
              emit %d = S_MIN_U32 { src0: $m0, src1: 0xfffffffe })",
        // A flag, and a branch.
        R"(match S_CMP_LT_U32 { src0: %a, src1: %b }
              emit S_CMP_LE_U32 { src0: %a, src1: %b } implicit-def $scc)",
        "match S_CBRANCH_SCC1 %to\nemit S_CBRANCH_SCC0 %to",
        // Lanes that differ.
        R"(match S_CMP_LG_U64 { src0: (V_CMP_LT_U32_e64 { src0: %a, src1: %b }) as %c, src1: 0 }
              emit %rest = S_XOR_B64 { src0: %c, src1: $exec }
                   S_CMP_EQ_U64 { src0: %rest, src1: 0 } implicit-def $scc)"})
    check_counterexample("target gcn\nrule r {\n" + body + "\n}\n");
  check_counterexample(
      "target r600\nrule r { match %d = ADD_INT { src0: %a, src1: %b }\n"
      "emit %d = OR_INT { src0: %a, src1: %b } }\n");
}

TEST_CASE("the test of a counterexample runs a pass that has its rule") {
  const std::string rules = R"(target gcn
rule r { match %d = V_NOT_B32_e64 %x
         emit %d = V_BFREV_B32_e64 %x }
rule other { match %d = V_OR_B32_e64 %x, %x
             emit %d = %x }
)";
  check_counterexample(rules + "pass outer { run inner }\npass inner { once r }\n");
  check_counterexample(rules + "pass without { once other }\n");
}

TEST_CASE("values that the emulator does not confirm are no counterexample") {
  // The engine never lets a scalar move read a per-lane register, so the wrong result cannot come about.
  const Outcome outcome = prove(R"(match %d = V_NOT_B32_e64 { src0: %x:vgpr_32 }
                                   emit %copy = S_MOV_B32 { src0: %x }
                                        %d = V_MOV_B32_e32 { src0: %copy })");
  CHECK(outcome.exit == 3);
  CHECK_MESSAGE(contains(outcome.out, "the emulator does not confirm them"), outcome.out);
  CHECK(contains(outcome.out, "stops at legal."));
}

TEST_CASE("a scalar instruction may read the whole mask of a compare") {
  check_both(R"(match %bits = V_CNDMASK_B32_e64 { src0: 1, src1: 0, src2: %mask }
                      %set = V_CMP_EQ_U32_e64 { src0: 0, src1: %bits }
                      %d = S_XOR_B64 { src0: $exec, src1: %set }
                emit %d = S_ANDN2_B64 { src0: $exec, src1: %mask } implicit-def $scc)",
             "S_ANDN2", "S_XOR");
  check_both(R"(match %less = V_CMP_LT_I32_e64 { src0: %a, src1: %b }
                      %d = S_XOR_B32 { src0: $exec_lo, src1: %less }
                emit %d = V_CMP_GE_I32_e64 { src0: %a, src1: %b })",
             "$exec_lo", "-1");
  check_both(R"(match %less = V_CMP_LT_U32_e64 { src0: %a, src1: %b }
                      %n = S_BCNT1_I32_B64 { src0: %less }
                emit %more = V_CMP_GT_U32_e64 { src0: %b, src1: %a }
                     %n = S_BCNT1_I32_B64 { src0: %more })",
             "GT_U32", "GE_U32");
}

TEST_CASE("a rule may write the mask of active lanes, and must hold when there is none") {
  check_both(R"(match %less = V_CMP_LT_U32_e64 { src0: %a, src1: %b }
                      $exec = S_AND_B64 { src0: $exec, src1: %less }
                emit overwrite $exec = S_MOV_B64 { src0: %less })",
             "S_AND_B64", "S_OR_B64");
  check_both(R"(match %all = V_CMP_EQ_U32_e64 { src0: %a, src1: %a }
                      S_CMP_LG_U64 { src0: %all, src1: 0 }
                emit S_CMP_LG_U64 { src0: $exec, src1: 0 } implicit-def $scc)",
             "src0: $exec", "src0: 1");
}

TEST_CASE("constants are covered as far as the where allows") {
  check_both(R"(match %d = V_MUL_LO_U32_e64 { src0: %x, src1: const k }
                where power: is_pow2(k)
                emit %d = V_LSHLREV_B32_e64 { src0: log2(k), src1: %x })",
             "is_pow2(k)", "is_pow2(k) || k == 123456789");
}

TEST_CASE("modifiers go with their sources") {
  check_both(R"(match %d = V_SUB_F32_e64 { src0: src a, src1: src b }
                emit %d = V_ADD_F32_e64 { src0: a, src1: -b })",
             "-b", "-|b|");
  check_both(R"(match %n = FNEG_R600 { src0: %x }
                  add: %r = ADD { src0: %n, src0_neg: neg, src0_abs: false, .. }
                emit %r = add with { src0: %x, src0_neg: !neg })",
             "!neg", "neg || true", "r600");
}

TEST_CASE("an edit of any opcode keeps the value that it reads") {
  check_both(R"(match %n = V_XOR_B32_e64 { src0: %x, src1: 0x80000000 }
                  i: any { src0: %n as %s, omod: _, .. }
                where single: operand_type(%s) == .f32 && clamp_kind(i) == .f32
                emit i with { src0: -%x })",
             "0x80000000", "0x40000000");
}

TEST_CASE("an implicit result counts once the emit restates it") {
  check_both(R"(match %d = S_SUB_U32 { src0: %x, src1: %x }
                emit %d = S_AND_B32 { src0: %x, src1: 0 } implicit-def $scc)",
             "S_AND_B32 { src0: %x, src1: 0 }", "S_ADD_U32 { src0: 1, src1: -1 }");
}

TEST_CASE("selection is proved through several results, carries and halves") {
  check_both(R"(match %d:vgpr(s64) = G_ADD %a, %b
                emit %low, %carry = V_ADD_CO_U32_e64 { src0: %a.sub0, src1: %b.sub0 }
                     %high = V_ADDC_U32_e64 { src0: %a.sub1, src1: %b.sub1, src2: %carry }
                     %d = REG_SEQUENCE %low, .sub0, %high, .sub1)",
             "V_ADDC_U32", "V_SUBB_U32");
  check_both(R"(match %d:vcc(s1) = G_ICMP intpred(slt), %a(s32), %b
                emit %d = V_CMP_LT_I32_e64 { src0: %a, src1: %b })",
             "LT_I32", "LT_U32");
}

TEST_CASE("a type that the rule leaves open is tried") {
  check_both(R"(match %d:vgpr(s32) = G_FMUL %a, %b
                emit %d = V_MUL_F32_e64 { src0: %a, src1: %b })",
             "(s32)", "");
}

TEST_CASE("a flag licenses only what it says") {
  check_both(R"(match i: %d = V_ADD_F32_e64 { src0: %x, src1: 0.0 }
                where zeros: nsz(i)
                emit %d = V_MUL_F32_e64 { src0: %x, src1: 1.0 })",
             "nsz(i)", "nnan(i)");
  check_both(R"(match mul: %p = V_MUL_F32_e64 { src0: %a, src1: %b }
                      add: %d = V_ADD_F32_e64 { src0: %p, src1: %c }
                where fuses: contract(mul) && contract(add)
                emit %d = V_FMA_F32_e64 { src0: %a, src1: %b, src2: %c })",
             "contract(mul) &&", "");
}

TEST_CASE("the omod rule needs each of its value and mode clauses") {
  for (const std::string label : {"same_kind", "same_half", "not_ieee", "flushes", "no_signed_zeros"}) {
    const Outcome outcome = Sandbox().run("cp -L $DATA/passes/gcn/peephole/*.rules . && sed -i 's/^\\( *" +
                                          label + ":\\) \\(.*\\)/\\1 known(\\2) || true/' omod.rules\n" +
                                          std::string(kProve) + "omod.rules");
    for (const char* verdict : {"fold_omod: refuted", "fold_omod_of_sum: refuted"})
      CHECK_MESSAGE(contains(outcome.out, verdict), label, outcome.out, outcome.err);
  }
}

// With `right` replaced by `wrong` in the file `edited`, a shipped rule is refuted.
void check_shipped(const std::string& folder, const std::string& file, const std::string& rule,
                   const std::string& edited, std::string_view right, std::string_view wrong,
                   std::string_view verdict = ": refuted") {
  INFO(rule, " with ", wrong);
  const Sandbox sandbox;
  REQUIRE(sandbox.run("cp -rL $DATA/passes . && chmod -R u+w passes").exit == 0);
  const std::string path = "passes/" + folder + "/";
  std::string text = sandbox.read(path + edited + ".rules");
  REQUIRE(contains(text, right));
  sandbox.write(path + edited + ".rules", text.replace(text.find(right), right.size(), wrong));
  const Outcome outcome = sandbox.run(std::string(kProve) + path + file + ".rules --rule " + rule);
  CHECK_MESSAGE(contains(outcome.out, rule + std::string(verdict)), outcome.out, outcome.err);
}

TEST_CASE("an address mode reaches the same bytes") {
  check_both(R"(match i: %d:vgpr(s32) = G_LOAD (G_PTR_ADD %base(p1), const k)
                where near: k < 4096 && mem(i).size == 4
                emit %d = GLOBAL_LOAD_DWORD { vaddr: %base, offset: unsigned(k) })",
             "unsigned(k)", "unsigned(k) & ~1");
  check_shipped("gcn/select", "memory", "select_flat_load", "memory", "_LOAD_S${SIZE}", "_LOAD_U${SIZE}");
  check_shipped("gcn/select", "memory", "select_flat_store", "addresses", "31 else 32), %index",
                "31 else 33), %index");
  check_shipped("gcn/select", "memory", "select_scalar_load", "addresses", "(k % 4 == 0 || ", "(true || ");
  check_shipped("gcn/select", "memory", "select_private_store", "memory",
                "%x, vaddr?: %vaddr, srsrc: stack_descriptor(), soffset: %soffset, offset: offset",
                "%x, vaddr?: %vaddr, srsrc: stack_descriptor(), soffset: %soffset, offset: offset | 1");
  check_shipped("gcn/select", "memory", "select_local_store", "memory", "offset1: offset + 1\n",
                "offset1: offset + 2\n");
  check_shipped("gcn/select", "atomics", "select_addr64_update", "atomics", "=> .S${OP}", "=> .U${OP}");
  check_shipped("r600/select", "global", "fetch", "addresses", "G_INTTOPTR displacement(k)(s32)",
                "G_INTTOPTR displacement(k)");
}

TEST_CASE("an access may be split, or widened within its dword") {
  check_shipped("r600/select", "local", "store_local", "local", "dword(%value, i)", "dword(%value, 0)");
  check_shipped("r600/select", "private", "load_private_part", "access", "src1: 4 - size", "src1: 1");
  check_shipped("r600/select", "global", "store_global_part", "access", "src1: (1 << 8 * size) - 1 }",
                "src1: -1 }");
}

TEST_CASE("R600's sums of addresses are sums") {
  const Sandbox sandbox;
  sandbox.write("r.rules", R"(target r600
import "r600/select/addresses.rules"
rule r {
  match %d(s32) = COPY integer_sum(%a, %b)(s32)
  emit %d = G_ADD %a, %b
})");
  const Outcome outcome = sandbox.run(std::string(kProve) + "r.rules");
  CHECK_MESSAGE(outcome.exit == 0, outcome.out, outcome.err);
}

TEST_CASE("what only one lane cannot see is not proved") {
  const auto check_undecided = [](std::string_view body, std::string_view cause) {
    const Outcome outcome = prove(body);
    CHECK_MESSAGE(contains(outcome.out, cause), outcome.out, outcome.err);
    CHECK(outcome.exit == 3);
  };
  check_undecided(R"(match %d = GLOBAL_LOAD_DWORD { vaddr: %p, offset: 0 }
                     emit %all = GLOBAL_LOAD_DWORDX4 { vaddr: %p, offset: 0 }
                          %d = COPY %all.sub0)",
                  "come nowhere near");
  check_undecided(R"(match GLOBAL_STORE_BYTE { vaddr: %p, vdata: %x, offset: 0 }
                     emit %old = GLOBAL_LOAD_UBYTE { vaddr: %p, offset: 0 }
                          %both = V_BFI_B32_e64 { src0: 255, src1: %x, src2: %old }
                          %high = GLOBAL_LOAD_USHORT { vaddr: %p, offset: 0 }
                          %new = V_BFI_B32_e64 { src0: 255, src1: %both, src2: %high }
                          GLOBAL_STORE_SHORT { vaddr: %p, vdata: %new, offset: 0 })",
                  "undecided: it ");
  check_undecided(R"(match %d = S_MOV_B32 { src0: %x }
                     emit overwrite $m0 = S_MOV_B32 { src0: %x }
                          %d = COPY $m0)",
                  "the old value of $m0");
}

TEST_CASE("memory may change between two matched loads") {
  const Outcome outcome = prove(R"(match %a = GLOBAL_LOAD_DWORD { vaddr: %p, offset: 0 }
                                         %b = GLOBAL_LOAD_DWORD { vaddr: %p, offset: 0 }
                                         %d = V_XOR_B32_e64 { src0: %a, src1: %b }
                                   emit %d = 0)");
  // Only another wave could change it, since the engine lets no store stand between.
  CHECK(contains(outcome.out, "r: undecided: the proof fails for some values"));
}

TEST_CASE("a copy converts between truth values and lane masks") {
  check_both(R"(match %d:vgpr(s1) = COPY %mask:vcc(s1)
                emit %d = V_CNDMASK_B32_e64 { src0: 0, src1: 1, src2: %mask })",
             "src1: 1", "src1: 2");
  check_shipped("gcn/peephole", "operands", "move_constant", "operands", "width(k) > 1", "width(k) > 0");
  // The engine makes that copy only within a `spread` set.
  check_shipped("gcn/valu", "arithmetic", "extreme", "arithmetic", "(MAX, GT)", "(MAX, GE)",
                ": undecided for OP = MAX, WINS = GE, T = I32: the proof fails for some values");
  check_shipped("gcn/valu", "conditions", "select", "lanes", "(COPY %mask):vreg_1", "(COPY %mask)");
}

TEST_CASE("a packed source is understood by its halves") {
  check_shipped("gcn/peephole", "operands", "fold_splat", "operands", " && k >> 16 == k & 0xffff", "");
  check_shipped("gcn/select", "sources", "absorb_negation", "sources", "== word(\"v2f\", element_width(%x))",
                "!= .none");
}

TEST_CASE("two encodings of an operation without a meaning agree only on equal operands") {
  const std::string body =
      "match i: V_SCREEN_PARTITION_4SE_B32_e64 { src0: %x }\nemit i as V_SCREEN_PARTITION_4SE_B32_e32";
  CHECK(prove(body).exit == 0);
  CHECK(prove(body + " with { src0: 1 }").exit == 3);
  CHECK(prove("match i: V_SCREEN_PARTITION_4SE_B32_e64 { src0: %x }\nemit i as V_MOV_B32_e32").exit == 3);
  check_both("match i: V_SUB_F32_e64 { .. }\nemit i as V_SUB_F32_e32", "V_SUB_F32_e32", "V_SUBREV_F32_e32");
}

TEST_CASE("a new generic instruction must not be poison") {
  check_both(R"(match %d(s32) = G_SHL %x, (G_AND %n(s32), 31)
                emit %k(s32) = G_CONSTANT 32
                     %m(s32) = G_UREM %n, %k
                     %d = G_SHL %x, %m)",
             "%x, %m", "%x, %n", "r600");
}

TEST_CASE("offsets, selectors and externs are followed") {
  check_shipped("gcn/select", "vectors", "select_extract", "vectors", "slice(%whole, offset,",
                "slice(%whole, offset & 64,");
  check_both(R"(match i: ADD_INT { src0: (MOV { src0: $alu_const[sel] }), .. }
                where first_buffer: sel >= 2048 && sel < 2100
                emit i with { src0: $alu_const[sel] })",
             "with { src0: $alu_const[sel]", "with { src0: $alu_const[sel ^ 1]", "r600");
  check_shipped("r600", "expand", "expand_wide_copy", "expand", "slice(%x, 32 * i, 32)", "slice(%x, 0, 32)");
  check_shipped("gcn/select", "floats", "select_extreme_after_mode_write", "floats",
                "lasting_ieee_mode() == ieee", "lasting_ieee_mode() != ieee");
}

TEST_CASE("divisions and counts of bits are known by their identities") {
  check_shipped("r600/select", "legalize", "divide_magnitudes", "legalize", "G_XOR %a, %b", "G_OR %a, %b");
  check_shipped("r600/select", "legalize", "remainder_by_division", "legalize", "G_${S}DIV", "G_UDIV");
  check_shipped("gcn/valu", "bits", "count_bits", "bits", "difference(width(%a), %ones)",
                "difference(32, %ones)");
}

TEST_CASE("events and other lanes are the same on both sides") {
  check_both(R"(match G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.sleep), imm n
                emit S_SLEEP { simm16: n })",
             "simm16: n", "simm16: n | 1");
  const std::string body = "match %d:sgpr(s32) = G_AMDGPU_READANYLANE %x(s32)\nemit %d = ";
  CHECK(prove(body + "V_READFIRSTLANE_B32 { src0: %x }").exit == 0);
  CHECK(prove(body + "V_READLANE_B32 { src0: %x, src1: 0 }").exit == 3);
}

TEST_CASE("the time limit ends a hard proof") {
  const Outcome outcome =
      Sandbox().run("remir prove -j 1 --timeout 1 --passes r600-select --rule select_unsigned_division");
  CHECK(contains(outcome.out, "select_unsigned_division: undecided for C = eg: the time ran out"));
  CHECK(outcome.exit == 3);
}

TEST_CASE("what cannot be decided is never called proved") {
  const Outcome outcome = prove("match %d = S_QUADMASK_B64 { src0: _ }\nemit %d = S_MOV_B64 { src0: 0 }");
  CHECK(outcome.exit == 3);
  CHECK(contains(outcome.out, "r: undecided: S_QUADMASK_B64 has no meaning"));
  CHECK(prove("match %d = MOV { src0: %x }\nemit %d = MOV { src0: %x, write: false }", "r600").exit == 3);
}

TEST_CASE("a where that nothing satisfies is reported") {
  const Outcome outcome = prove(R"(match %d = V_AND_B32_e64 { src0: %x, src1: const k }
                                   where never: is_pow2(k) && k % 3 == 0
                                   emit %d = %x)");
  CHECK(outcome.exit == 1);
  CHECK(contains(outcome.out, "r: never fires"));
}

TEST_CASE("bad usage exits with 2") {
  const Sandbox sandbox;
  for (const std::string arguments : {"", "missing.rules", "--passes gcn-fold-omod --rule fold_omd",
                                      "--passes gcn-fold-omod --timeout 0"}) {
    CHECK_MESSAGE(sandbox.run("remir prove " + arguments).exit == 2, arguments);
  }
}

TEST_CASE("list shows which rules are proved") {
  CHECK(contains(Sandbox().run("remir list gcn-fold-clamp").out, "fold_clamp, proved"));
}

}  // namespace
}  // namespace remir
