#include <doctest/doctest.h>

#include <string>

#include "tools/library/testing/comparing.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string offset_of(const std::string& source) { return "V_CVT_OFF_F32_I4_e32 " + source + kFloat; }

constexpr const char* kImage = "$sgpr4_sgpr5_sgpr6_sgpr7_sgpr8_sgpr9_sgpr10_sgpr11";

std::string image_load() {
  return "%r:vgpr_32 = IMAGE_LOAD_V1_V1 %a, " + std::string(kImage) +
         ", 1, -1, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32), addrspace 8)\n";
}

std::string image_store(const std::string& data) {
  return "IMAGE_STORE_V1_V1 " + data + ", %a, " + kImage +
         ", 1, -1, 0, 0, 0, 0, 0, 0, implicit $exec :: (store (s32), addrspace 8)\n";
}

}  // namespace

TEST_CASE("an instruction without a meaning is a function of its operands") {
  const std::string plain = on_two("%r:vgpr_32 = " + offset_of("%a"));
  CHECK(same(on_two("%c:vgpr_32 = COPY %a\n%r:vgpr_32 = " + offset_of("%c")), plain));
  CHECK_FALSE(same(plain, on_two("%r:vgpr_32 = " + offset_of("%b"))));
  const std::string constant =
      on_two("%k:vgpr_32 = V_MOV_B32_e32 -3, implicit $exec\n%r:vgpr_32 = " + offset_of("%k"));
  CHECK(same(constant, on_two("%r:vgpr_32 = " + offset_of("-3"))));
  CHECK_FALSE(same(constant, on_two("%r:vgpr_32 = " + offset_of("-4"))));
  CHECK(same(on_two("%d:vgpr_32 = " + offset_of("%b") + "%r:vgpr_32 = COPY %a"),
             on_two("%r:vgpr_32 = COPY %a")));
}

TEST_CASE("another opcode or modifier without a meaning is undecided, never different") {
  const std::string offset = on_two("%r:vgpr_32 = " + offset_of("%a"));
  const std::string copy = on_two("%r:vgpr_32 = COPY %a");
  CHECK(compare(offset, copy).cause == "V_CVT_OFF_F32_I4_e32 has no meaning");
  CHECK(compare(copy, offset).cause == "V_CVT_OFF_F32_I4_e32 has no meaning");
  CHECK(compare(offset, on_two("%r:vgpr_32 = V_CVT_OFF_F32_I4_e64 %a, 0, 0" + std::string(kFloat))).verdict ==
        Equivalence::kUndecided);
  const std::string scaled = on_two("%r:vgpr_32 = V_CVT_I32_F32_e64 0, %a, 0, 1" + std::string(kFloat));
  CHECK(same(scaled, scaled));
  CHECK(compare(scaled, with(scaled, "0, 1", "0, 2")).cause == "V_CVT_I32_F32_e64: no meaning with omod set");
}

TEST_CASE("an image load is a function of memory") {
  const std::string global = "GLOBAL_STORE_DWORD $vgpr2_vgpr3, %b, 0, 0, implicit $exec\n";
  const std::string local = "DS_WRITE_B32_gfx9 %a, %b, 0, 0, implicit $exec\n";
  CHECK(same(on_two(local + image_load()), on_two(image_load() + local)));
  CHECK_FALSE(same(on_two(global + image_load()), on_two(image_load() + global)));
  CHECK_FALSE(same(on_two(image_store("%b") + image_load()), on_two(image_load() + image_store("%b"))));
}

TEST_CASE("an image store is an event, and later loads see it") {
  const std::string load = "%r:vgpr_32 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec\n";
  const std::string source = on_two(image_store("%b") + load);
  CHECK(same(source, source));
  CHECK(contains(compare(source, on_two(image_store("%a") + load)).difference,
                 "operands of IMAGE_STORE_V1_V1"));
  CHECK_FALSE(same(source, on_two(load)));
  CHECK_FALSE(same(source, on_two(load + image_store("%b"))));
}

TEST_CASE("a free rounding far from the change excuses no stored value") {
  const std::string source = on_two("%p:vgpr_32 = afn V_RCP_F32_e32 %a" + std::string(kFloat) +
                                    "%r:vgpr_32 = V_XOR_B32_e32 2, %p, implicit $exec\n" + image_store("%r"));
  CHECK_FALSE(same(source, with(source, "e32 2,", "e32 3,")));
}

TEST_CASE("inline assembly is an event if it has side effects") {
  const std::string use = "INLINEASM &\"; use $0\", 1, 9, %a\n";
  const std::string source = on_two(use + "%r:vgpr_32 = COPY %a");
  CHECK(same(source, with(with(source, "9, %a", "9, %c"), "INLINEASM", "%c:vgpr_32 = COPY %a\nINLINEASM")));
  CHECK_FALSE(same(source, with(source, "9, %a", "9, %b")));
  CHECK_FALSE(same(source, with(source, use, "")));
  const std::string pure = on_two("INLINEASM &\"v_not_b32 $0, $1\", 0, 10, def %r:vgpr_32, 9, %a");
  CHECK_FALSE(same(pure, with(pure, "9, %a", "9, %b")));
}

TEST_CASE("what may read other lanes is a function of them too") {
  const std::string source =
      "$sgpr4 = S_MOV_B32 $exec_lo\n$exec_lo = S_NOT_B32 $exec_lo, implicit-def $scc\n"
      "$vgpr1 = V_MOV_B32_e32 5, implicit $exec\n$exec_lo = S_MOV_B32 $sgpr4\n"
      "$vgpr0 = V_PERMLANE16_B32_e64 4, $vgpr1, 0, 0, 0, 0, $vgpr0, 0, implicit $exec\nS_ENDPGM 0, implicit "
      "$vgpr0\n";
  CHECK(same(source, source, "gfx1030"));
  CHECK_FALSE(same(source, with(source, "e32 5", "e32 6"), "gfx1030"));
}

TEST_CASE("--verify finds a wrong rule beside an instruction without a meaning") {
  const Sandbox sandbox;
  const std::string text =
      "# RUN: llc -mtriple=amdgcn-- -mcpu=gfx1030\n---\nname: scale\ntracksRegLiveness: true\nbody: |\n  "
      "bb.0:\n"
      "    liveins: $vgpr0\n    %x:vgpr_32 = COPY $vgpr0\n"
      "    %y:vgpr_32 = V_PERMLANEX16_B32_e64 0, %x, 0, 1, 0, 2, %x, 0, implicit $exec\n"
      "    %z:vgpr_32 = V_MUL_LO_U32_e64 %y, 4, implicit $exec\n    S_ENDPGM 0, implicit %z\n...\n";
  const std::string rule =
      "target gcn\nrule times_four {\n  match %d = V_MUL_LO_U32_e64 { src0: %x, src1: 4 }\n"
      "  emit %d = V_LSHLREV_B32_e64 { src0: 3, src1: %x }\n}\n";
  sandbox.write("f.mir", text);
  sandbox.write("wrong.rules", rule);
  sandbox.write("right.rules", with(rule, "src0: 3", "src0: 2"));
  const Outcome wrong = sandbox.run("remir rewrite --rules wrong.rules --verify --in-place f.mir");
  CHECK(wrong.exit == 1);
  CHECK(contains(wrong.err, "by rule times_four"));
  CHECK(sandbox.run("cat f.mir").out == text);
  CHECK(sandbox.run("remir rewrite --rules right.rules --verify --in-place f.mir").exit == 0);
}

}  // namespace remir
