#include <doctest/doctest.h>

#include <string>

#include "tools/library/testing/comparing.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {

TEST_CASE("what only caches and other waves would see is undecided") {
  const std::string load =
      "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 1, implicit $exec\nSI_RETURN implicit $vgpr0\n";
  CHECK(contains(compare(load, with(load, "0, 1,", "0, 0,")).cause, "cache bit"));
  CHECK(same(with(load, "0, 1,", "0, 0,"), load));
  CHECK(contains(compare("BUFFER_WBINVL1_VOL implicit $exec\n" + load, load).cause, "cache invalidation"));
  CHECK(contains(compare("ATOMIC_FENCE 5, 1\n" + load, load).cause, "fence"));
}

TEST_CASE("a flat access is a global one only if its memory operand says so") {
  const std::string flat =
      "$vgpr0 = FLAT_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec :: (load (s32), addrspace 1)\nS_WAITCNT "
      "0\nSI_RETURN "
      "implicit $vgpr0\n";
  CHECK(same(flat, with(flat, "FLAT", "GLOBAL")));
  const std::string any = with(flat, ", addrspace 1", "");
  CHECK(contains(compare(any, with(any, "FLAT", "GLOBAL")).cause, "flat access"));
}

TEST_CASE("a wider access needs its alignment") {
  const std::string pair =
      "$vgpr0_vgpr1 = DS_READ2_B32_gfx9 $vgpr2, 0, 1, 0, implicit $exec :: (load (s64), align 4, addrspace "
      "3)\n"
      "SI_RETURN implicit $vgpr0_vgpr1\n";
  const std::string wide = with(pair, "READ2_B32_gfx9 $vgpr2, 0, 1", "READ_B64_gfx9 $vgpr2, 0");
  CHECK(contains(compare(pair, wide).cause, "misaligned"));
  CHECK(same(with(pair, "align 4", "align 8"), with(wide, "align 4", "align 8")));
}

TEST_CASE("a seeded value that becomes a constant is undecided") {
  const std::string size = "$sgpr4 = GET_GROUPSTATICSIZE\nSI_RETURN implicit $sgpr4\n";
  CHECK(compare(size, with(size, "GET_GROUPSTATICSIZE", "S_MOV_B32 256")).verdict == Equivalence::kUndecided);
}

TEST_CASE("a buffer's end cuts an access between its words") {
  const auto load = [](const std::string& result, const std::string& size, const std::string& offset) {
    return result + " = BUFFER_LOAD_" + size + "_OFFEN $vgpr2, $sgpr4_sgpr5_sgpr6_sgpr7, 0, " + offset +
           ", 0, 0, implicit $exec\n";
  };
  const std::string start =
      "$sgpr5 = S_MOV_B32 0\n$sgpr6 = S_MOV_B32 8\n$sgpr7 = S_MOV_B32 0\n$vgpr2 = V_AND_B32_e32 12, $vgpr2, "
      "implicit $exec\n";
  const std::string end = "SI_RETURN implicit $vgpr0_vgpr1\n";
  CHECK(same(start + load("$vgpr0", "DWORD", "0") + load("$vgpr1", "DWORD", "4") + end,
             start + load("$vgpr0_vgpr1", "DWORDX2", "0") + end));
}

TEST_CASE("nothing may come between S_GETPC_B64 and its sums") {
  const std::string address =
      "$sgpr4_sgpr5 = S_GETPC_B64\n$sgpr4 = S_ADD_U32 $sgpr4, target-flags(amdgpu-rel32-lo) &table + 4, "
      "implicit-def $scc\n"
      "$sgpr5 = S_ADDC_U32 $sgpr5, target-flags(amdgpu-rel32-hi) &table + 12, implicit-def $scc, implicit "
      "$scc\n"
      "SI_RETURN implicit $sgpr4_sgpr5\n";
  CHECK(same(address, "S_NOP 0\n" + address));
  CHECK_FALSE(same(address, with(address, "$sgpr4 = S_ADD", "S_NOP 0\n$sgpr4 = S_ADD")));
}

TEST_CASE("only the active lanes count of a condition that SelectionDAG keeps as a mask") {
  const std::string source = R"(legalized: false
body: |
  bb.0:
    %mask:sreg_64 = S_NOT_B64 $exec, implicit-def dead $scc
    $scc = COPY %mask
    $sgpr4 = S_CSELECT_B32 1, 2, implicit $scc
    SI_RETURN implicit $sgpr4
)";
  CHECK(same(source, with(source, "S_NOT_B64 $exec, implicit-def dead $scc", "S_MOV_B64 0")));
  CHECK_FALSE(same(source, with(source, "S_NOT_B64 $exec, implicit-def dead $scc", "S_MOV_B64 -1")));
}

}  // namespace remir
