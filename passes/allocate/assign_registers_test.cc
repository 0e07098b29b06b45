#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// The new body, without indentation or `implicit $exec`, once llc's verifier has accepted it; or the error.
std::string assigned(std::string_view body) {
  const Sandbox box;
  box.write("in.mir",
            "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:" + std::string(body) + "...\n");
  const Outcome outcome = box.run(
      "set -e; T='-mtriple=amdgcn -mcpu=gfx900'; remir rewrite $T --passes assign-registers in.mir -o "
      "out.mir\n"
      "llc-22 $T -run-pass=none out.mir -o /dev/null\n"
      "sed -e '1,/bb.0:/d; /^\\.\\.\\./d; s/^ *//; s/, implicit $exec//; /^$/d' out.mir");
  return outcome.exit == 0 ? "\n" + outcome.out : outcome.err;
}

TEST_CASE("tuples are built in place, and a copy stays only where two values need it") {
  CHECK(assigned(R"(
    liveins: $vgpr0, $vgpr1
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY $vgpr1
    %2:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
    %3:vgpr_32 = COPY %2.sub1
    %4:vreg_64 = V_LSHLREV_B64_e64 %3, %2, implicit $exec
    %5:vreg_64 = INSERT_SUBREG %4, %3, %subreg.sub0
    S_ENDPGM 0, implicit %5, implicit %3
)") == R"(
liveins: $vgpr0, $vgpr1
$vgpr2_vgpr3 = V_LSHLREV_B64_e64 $vgpr1, $vgpr0_vgpr1
$vgpr2 = COPY $vgpr1
S_ENDPGM 0, implicit $vgpr2_vgpr3, implicit $vgpr1
)");
}

TEST_CASE("a tied input that lives on is copied, and an early clobber avoids its inputs") {
  CHECK(assigned(R"(
    liveins: $vgpr0, $sgpr4_sgpr5
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = V_MAC_F32_e32 %0, %0, %0, implicit $mode, implicit $exec
    early-clobber %2:sreg_64_xexec = S_LOAD_DWORDX2_IMM_ec $sgpr4_sgpr5, 0, 0
    S_ENDPGM 0, implicit %0, implicit %1, implicit %2
)") == R"(
liveins: $vgpr0, $sgpr4_sgpr5
$vgpr1 = COPY $vgpr0
$vgpr1 = V_MAC_F32_e32 $vgpr0, $vgpr0, $vgpr1, implicit $mode
early-clobber $sgpr6_sgpr7 = S_LOAD_DWORDX2_IMM_ec $sgpr4_sgpr5, 0, 0
S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1, implicit $sgpr6_sgpr7
)");
}

TEST_CASE("a scalar pair is aligned, whatever its halves arrive in") {
  CHECK(assigned(R"(
    liveins: $sgpr5, $sgpr6
    %0:sreg_32 = COPY $sgpr5
    %1:sreg_32 = COPY $sgpr6
    %2:sreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
    S_ENDPGM 0, implicit %2
)") == R"(
liveins: $sgpr5, $sgpr6
$sgpr4 = COPY $sgpr5
$sgpr5 = COPY $sgpr6
S_ENDPGM 0, implicit $sgpr4_sgpr5
)");
}

TEST_CASE("overlapping tuples are copied in the order that loses nothing") {
  CHECK(assigned(R"(
    liveins: $vgpr0_vgpr1
    $vgpr1_vgpr2 = COPY $vgpr0_vgpr1
    S_NOP 0, implicit $vgpr1_vgpr2
    $vgpr0_vgpr1 = COPY $vgpr1_vgpr2
    S_ENDPGM 0, implicit $vgpr0_vgpr1
)") == R"(
liveins: $vgpr0_vgpr1
$vgpr2 = COPY $vgpr1
$vgpr1 = COPY $vgpr0
S_NOP 0, implicit $vgpr1_vgpr2
$vgpr0 = COPY $vgpr1
$vgpr1 = COPY $vgpr2
S_ENDPGM 0, implicit $vgpr0_vgpr1
)");
}

TEST_CASE("PHIs that swap keep both values, and blocks list their live-ins") {
  CHECK(assigned(R"(
    liveins: $sgpr4, $sgpr5
    %0:sreg_32 = COPY $sgpr4
    %1:sreg_32 = COPY $sgpr5
  bb.1:
    %2:sreg_32 = PHI %0, %bb.0, %3, %bb.1
    %3:sreg_32 = PHI %1, %bb.0, %2, %bb.1
    S_CMP_LT_U32 %2, %3, implicit-def $scc
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
    S_ENDPGM 0, implicit %2
)") == R"(
liveins: $sgpr4, $sgpr5
bb.1:
liveins: $sgpr4, $sgpr5
$sgpr6 = COPY $sgpr4
S_CMP_LT_U32 $sgpr6, $sgpr5, implicit-def $scc
$sgpr4 = COPY $sgpr5
$sgpr5 = COPY $sgpr6
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:
liveins: $sgpr6
S_ENDPGM 0, implicit $sgpr6
)");
}

TEST_CASE("what cannot be assigned is an error with its line") {
  std::string crowded = "\n";
  std::string uses;
  for (int index = 0; index < 120; ++index) {
    crowded += "    %" + std::to_string(index) + ":sgpr_32 = S_MOV_B32 0\n";
    uses += ", implicit %" + std::to_string(index);
  }
  CHECK(contains(assigned(crowded + "    S_ENDPGM 0" + uses + "\n"), "no register of sgpr_32 is free"));
  CHECK(contains(assigned("\n    %0:vgpr(s32) = G_IMPLICIT_DEF\n"),
                 "in.mir:6:5: error: cannot assign registers: %0 is generic"));
  CHECK(contains(assigned(R"(
    %0:sgpr_32 = S_MOV_B32 0
    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, 0, csr_amdgpu
    S_ENDPGM 0, implicit %0
)"),
                 "%0 lives across a call"));
}

}  // namespace
}  // namespace remir
