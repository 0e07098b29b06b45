#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "tools/cli/testing/sandbox.h"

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
  for (const std::string label : {"not_ieee", "flushes", "no_signed_zeros"}) {
    const Outcome outcome =
        Sandbox().run("cp -L $DATA/passes/gcn/peephole/*.rules . && sed -i '/^ *" + label +
                      ":/d' omod.rules\n" + std::string(kProve) + "omod.rules --rule fold_omod");
    CHECK_MESSAGE(contains(outcome.out, "fold_omod: refuted"), label, outcome.out, outcome.err);
  }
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
