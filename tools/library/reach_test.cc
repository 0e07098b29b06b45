#include <doctest/doctest.h>

#include <string>

#include "tools/library/testing/comparing.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

// Only an input whose product is a certain word comes to bb.1.
constexpr const char* kGuarded = R"(bb.0:
  successors: %bb.1, %bb.2
  %a:vgpr_32 = COPY $vgpr0
  %h:vgpr_32 = V_MUL_LO_U32_e64 %a, %a, implicit $exec
  %k:sreg_32 = S_MOV_B32 1234567881
  %c:sreg_64 = V_CMP_EQ_U32_e64 %h, %k, implicit $exec
  %w:sreg_64 = SI_IF %c, %bb.2, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  S_BRANCH %bb.1
bb.1:
  successors: %bb.2
  %t:vgpr_32 = V_ADD_U32_e32 %a, %a, implicit $exec
bb.2:
  %r:vgpr_32 = PHI %a, %bb.0, %t, %bb.1
  SI_END_CF %w, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  $vgpr0 = COPY %r
  SI_RETURN implicit $vgpr0
)";

// It counts to $sgpr4, and then to a million.
constexpr const char* kLoops = R"(bb.0:
  $sgpr5 = S_MOV_B32 0
bb.1:
  $sgpr5 = S_ADD_I32 $sgpr5, 1, implicit-def $scc
  S_CMP_LT_U32 $sgpr5, $sgpr4, implicit-def $scc
  S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:
  $sgpr5 = S_ADD_I32 $sgpr5, 2, implicit-def $scc
  S_CMP_LT_U32 $sgpr5, 1000000, implicit-def $scc
  S_CBRANCH_SCC1 %bb.2, implicit $scc
bb.3:
  $sgpr6 = S_LSHL_B32 $sgpr5, 1, implicit-def $scc
  SI_RETURN implicit $sgpr6
)";

}  // namespace

TEST_CASE("steering reaches what no input does") {
  const Equivalence right = compare(kGuarded, with(kGuarded, "V_ADD_U32_e32 %a", "V_LSHLREV_B32_e32 1"));
  CHECK(right.verdict == Equivalence::kNoDifference);
  CHECK(right.steered > 0);
  CHECK(right.changed_instructions == 1);
  CHECK(right.unreached_instructions == 0);
}

TEST_CASE("a difference on a steered path alone is undecided") {
  const Equivalence wrong = compare(kGuarded, with(kGuarded, "V_ADD_U32_e32 %a", "V_LSHLREV_B32_e32 2"));
  CHECK(wrong.verdict == Equivalence::kUndecided);
  CHECK(contains(wrong.cause, "steered path"));
  CHECK(contains(wrong.difference, "$vgpr0"));
}

TEST_CASE("a hash that only goes into a compare counts") {
  const std::string other_hash = with(kGuarded, "V_MUL_LO_U32_e64", "V_MUL_HI_U32_e64");
  CHECK(compare(kGuarded, other_hash).verdict != Equivalence::kNoDifference);
  const auto by_number = [](const std::string& text) {
    return with(text, "%w:sreg_64 = SI_IF %c",
                "%n:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %c, implicit $exec\n"
                "  %d:sreg_64 = V_CMP_NE_U32_e64 0, %n, implicit $exec\n  %w:sreg_64 = SI_IF %d");
  };
  CHECK(compare(by_number(kGuarded), by_number(other_hash)).verdict != Equivalence::kNoDifference);
}

TEST_CASE("a change that nothing reaches is counted, and alone is not verified") {
  const std::string source =
      "bb.0:\n  $sgpr4 = S_MOV_B32 1\n  S_BRANCH %bb.2\nbb.1:\n  $sgpr4 = S_MOV_B32 2\nbb.2:\n  SI_RETURN "
      "implicit $sgpr4\n";
  const std::string dead = with(source, "B32 2", "B32 3");
  CHECK(compare(source, dead).cause == "no input reaches a changed instruction");
  const Equivalence both = compare(source, with(dead, "S_MOV_B32 1", "S_MOVK_I32 1"));
  CHECK(both.verdict == Equivalence::kNoDifference);
  CHECK(both.changed_instructions == 2);
  CHECK(both.unreached_instructions == 1);
}

TEST_CASE("inputs get through a loop with a count, and steering through a long one") {
  const std::string counted = with(kLoops, "1000000", "0");
  CHECK_FALSE(same(counted, with(counted, "LSHL_B32 $sgpr5, 1", "LSHL_B32 $sgpr5, 2")));
  CHECK(same(kLoops, with(kLoops, "S_LSHL_B32 $sgpr5, 1", "S_MUL_I32 $sgpr5, 2")));
  CHECK(contains(compare(kLoops, with(kLoops, "LSHL_B32 $sgpr5, 1", "LSHL_B32 $sgpr5, 2")).cause,
                 "steered path"));
}

TEST_CASE("an index into a stack object is drawn small") {
  const std::string rsrc = "$sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec :: (";
  const std::string source =
      with_stack("  - { id: 0, size: 8, alignment: 4 }\n",
                 "    %base:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec\n"
                 "    %p:vgpr_32 = V_LSHL_ADD_U32_e64 $vgpr1, 2, %base, implicit $exec\n"
                 "    BUFFER_STORE_DWORD_OFFEN $vgpr2, %p, " +
                     rsrc +
                     "store (s32), addrspace 5)\n"
                     "    $vgpr0 = BUFFER_LOAD_DWORD_OFFEN %p, " +
                     rsrc + "load (s32), addrspace 5)\n");
  CHECK_FALSE(same(source, with(source, "OFFEN $vgpr2", "OFFEN $vgpr3")));
}

}  // namespace remir
