#include <doctest/doctest.h>

#include <string>

#include "tools/library/testing/comparing.h"

namespace remir {
namespace {

constexpr const char* kPlainCall = "$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu\n";
constexpr const char* kEnd = "SI_RETURN implicit $vgpr0\n";

std::string document(const std::string& keys, const std::string& lines) {
  return "---\nname: f\n" + keys + "body: |\n  bb.0:\n" + indented(indented(lines)) + "...\n";
}

}  // namespace

TEST_CASE("an implicit definition of a tuple writes no other part") {
  const std::string low = "$sgpr4 = S_MOV_B32 1, implicit-def $sgpr4_sgpr5\n";
  const std::string source =
      low + "$sgpr5 = S_MOV_B32 2, implicit-def $sgpr4_sgpr5\nSI_RETURN implicit $sgpr4_sgpr5\n";
  CHECK(same(source, "$sgpr4_sgpr5 = S_MOV_B64_IMM_PSEUDO 8589934593\nSI_RETURN implicit $sgpr4_sgpr5\n"));
  CHECK_FALSE(same(source, with(source, low, "")));
}

TEST_CASE("in wave32 an opcode's own $vcc leaves $vcc_hi alone") {
  const std::string high = "$vcc_hi = S_MOV_B32 9\n";
  const std::string source =
      high + "V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit $exec\nSI_RETURN implicit $vcc_hi\n";
  CHECK(same(source, high + "SI_RETURN implicit $vcc_hi\n", "gfx1030"));
  CHECK_FALSE(same(source, with(source, high, ""), "gfx1030"));
}

TEST_CASE("a spilled SGPR comes back, and its slot is nobody else's business") {
  const std::string slot =
      "stack:\n  - { id: 0, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill }\n";
  const std::string end = "SI_RETURN implicit $sgpr6_sgpr7\n";
  const std::string source =
      document(slot,
               "SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.0, implicit $exec, implicit $sgpr32\n"
               "$sgpr6_sgpr7 = SI_SPILL_S64_RESTORE %stack.0, implicit $exec, implicit $sgpr32\n" +
                   end);
  CHECK(same(source, document(slot, "$sgpr6_sgpr7 = COPY $sgpr4_sgpr5\n" + end)));
  CHECK_FALSE(same(source, document(slot, "$sgpr6_sgpr7 = COPY $sgpr8_sgpr9\n" + end)));
}

TEST_CASE("whole-wave mode computes in the inactive lanes") {
  const std::string source =
      "$sgpr4_sgpr5 = ENTER_STRICT_WWM -1, implicit-def $exec, implicit-def $scc, implicit $exec\n"
      "$vgpr1 = V_MOV_B32_e32 7, implicit $exec\n$exec = EXIT_STRICT_WWM $sgpr4_sgpr5\n"
      "$sgpr6 = V_READLANE_B32 $vgpr1, 63\nSI_RETURN implicit $sgpr6\n";
  CHECK(same(source, "$sgpr6 = S_MOV_B32 7\nSI_RETURN implicit $sgpr6\n"));
  const std::string filled =
      with(source, "V_MOV_B32_e32 7", "V_SET_INACTIVE_B32 0, $vgpr0, 0, 7, undef $sgpr4_sgpr5");
  CHECK_FALSE(same(filled, with(filled, "0, 7,", "0, 8,")));
}

TEST_CASE("what a function saves and restores must come back") {
  const std::string restore = "$sgpr33 = S_MOV_B32 $sgpr4\n";
  const std::string scalar = "$sgpr4 = S_MOV_B32 $sgpr33\n$sgpr33 = S_MOV_B32 0\n" + restore + kEnd;
  CHECK(same(scalar, kEnd));
  CHECK_FALSE(same(scalar, with(scalar, restore, "")));
  const std::string lanes =
      "$sgpr4 = V_READLANE_B32 $vgpr1, 5\n$vgpr1 = V_WRITELANE_B32 0, 5, $vgpr1\n"
      "$vgpr1 = V_WRITELANE_B32 $sgpr4, 5, $vgpr1\n" +
      std::string(kEnd);
  CHECK_FALSE(same(lanes, with(lanes, "WRITELANE_B32 $sgpr4", "WRITELANE_B32 1")));
}

TEST_CASE("a kernel's call keeps the registers that the callee saves") {
  const auto kernel = [](const std::string& value) {
    return document("machineFunctionInfo:\n  isEntryFunction: true\n", "$vgpr40 = V_MOV_B32_e32 " + value +
                                                                           ", implicit $exec\n" + kPlainCall +
                                                                           "S_ENDPGM 0, implicit $vgpr40\n");
  };
  CHECK_FALSE(same(kernel("1"), kernel("2")));
}

TEST_CASE("others read and write memory at a call or a barrier") {
  const std::string load = "$vgpr41 = DS_READ_B32_gfx9 $vgpr40, 0, 0, implicit $exec\n";
  const std::string store = "DS_WRITE_B32_gfx9 $vgpr40, $vgpr42, 0, 0, implicit $exec\n";
  const std::string last = with(store, "$vgpr42", "$vgpr43") + "S_ENDPGM 0, implicit $vgpr41\n";
  for (const std::string between : {kPlainCall, "S_BARRIER\n"}) {
    const std::string loads = std::string(between).append(load).append(last);
    const std::string stores = std::string(store).append(between).append(last);
    CHECK_FALSE(same(loads, load + with(loads, load, "")));
    CHECK_FALSE(same(stores, with(stores, "$vgpr42", "$vgpr44")));
  }
}

TEST_CASE("a callee sees what is stored in the frame") {
  const std::string store =
      "    BUFFER_STORE_DWORD_OFFEN $vgpr1, %stack.0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec\n";
  const std::string source =
      with_stack("  - { id: 0, size: 4, alignment: 4 }\n", store + "    " + kPlainCall);
  CHECK(same(source, source));
  CHECK_FALSE(same(source, with(source, store, "")));
}

TEST_CASE("a volatile load stays") {
  const std::string load =
      "$vgpr1 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec :: (volatile load (s32), addrspace 1)\n";
  CHECK(same(with(load, "volatile ", "") + kEnd, kEnd));
  CHECK_FALSE(same(load + kEnd, kEnd));
  CHECK_FALSE(same(load + load + kEnd, load + kEnd));
}

TEST_CASE("a volatile swap need not return what nothing reads") {
  const std::string rest =
      " $vgpr2_vgpr3, $vgpr4, 0, 0, implicit $exec :: (volatile load store monotonic (s32), addrspace 1)\n";
  const std::string source = "$vgpr1 = GLOBAL_ATOMIC_SWAP_RTN" + with(rest, "0, 0", "0, 1") + kEnd;
  CHECK(same(source, "GLOBAL_ATOMIC_SWAP" + rest + kEnd));
  CHECK_FALSE(same(source, kEnd));
}

TEST_CASE("an undefined half of an image's address leaves the whole texel open") {
  const std::string load =
      "$vgpr4_vgpr5_vgpr6_vgpr7 = IMAGE_LOAD_V4_V1 $vgpr1, "
      "$sgpr8_sgpr9_sgpr10_sgpr11_sgpr12_sgpr13_sgpr14_sgpr15,"
      " 15, 1, 0, 1, 0, 0, 0, 0, implicit $exec :: (load (s128), addrspace 8)\n"
      "S_ENDPGM 0, implicit $vgpr4_vgpr5_vgpr6_vgpr7\n";
  const std::string source =
      "$vgpr2 = IMPLICIT_DEF\n$vgpr1 = V_PACK_B32_F16_e64 0, $vgpr0, 0, $vgpr2, 0, 0, implicit $mode, "
      "implicit $exec\n" +
      load;
  CHECK(same(source, with(source, "$vgpr2 = IMPLICIT_DEF", "$vgpr2 = V_MOV_B32_e32 $vgpr3, implicit $exec")));
  CHECK_FALSE(same(with(source, "IMPLICIT_DEF", "V_MOV_B32_e32 0, implicit $exec"), source));
}

TEST_CASE("a block without successors ends the run") {
  const std::string source = "bb.0:\n  successors:\n  S_SLEEP 1\nbb.1:\n  S_SLEEP 2\n  S_ENDPGM 0\n";
  CHECK(same(source, "S_NOP 0\nS_SLEEP 1\n"));
}

TEST_CASE("a saved condition is a mask, and each lane gets its own back") {
  const std::string saved = on_two(
      "%s:sreg_32 = COPY %a\nS_CMP_LG_U32 %s, 0, implicit-def $scc\n%m:sreg_64 = COPY $scc\n$scc = COPY %m\n"
      "%t:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc\n%r:vgpr_32 = COPY %t");
  CHECK(same(saved, on_two("%r:vgpr_32 = V_MIN_U32_e64 %a, 1, implicit $exec")));
  const std::string narrow = document(
      "legalized: false\n",
      "S_CMP_LG_U32 $sgpr4, 0, implicit-def $scc\n%m:sreg_32 = COPY $scc\nS_ENDPGM 0, implicit %m\n");
  CHECK(same(narrow, with(narrow, "COPY $scc", "S_CSELECT_B32 -1, 0, implicit $scc"), "gfx1030"));
}

TEST_CASE("a write of another hardware register than the mode is an event") {
  const std::string source = "S_SETREG_B32 $sgpr4, -2028, implicit-def $mode, implicit $mode\nS_ENDPGM 0\n";
  CHECK(same(source, source, "gfx1030"));
  CHECK_FALSE(same(source, with(source, "$sgpr4", "$sgpr5"), "gfx1030"));
}

}  // namespace remir
