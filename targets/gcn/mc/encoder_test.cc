#include "engine/encode/encoder.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "targets/targets.h"
#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

std::string encode_file(std::string text, std::string cpu, CodeFormat format,
                        std::string triple = "amdgcn--") {
  const SourceFile file("in.mir", std::move(text));
  const Module module(file, {.targets = all_targets(), .triple = std::move(triple), .cpu = std::move(cpu)});
  std::vector<Diagnostic> warnings;
  std::vector<std::unique_ptr<Function>> owned;
  std::vector<const Function*> functions;
  functions.reserve(module.function_count());
  for (size_t index = 0; index < module.function_count(); ++index)
    functions.push_back(owned.emplace_back(module.parse_function(index, warnings)).get());
  return encode(module, functions, format, warnings);
}

std::string document(std::string_view body) {
  return fmt::format("---\nname: f\nbody: |\n  bb.0:\n    {}\n...\n", body);
}

// The little-endian words of the code, or the error.
std::string words(std::string cpu, std::string_view body) {
  try {
    const std::string bytes = encode_file(document(body), std::move(cpu), CodeFormat::kBinary);
    std::string text;
    for (size_t at = 0; at < bytes.size(); ++at)
      text += fmt::format("{}{:02x}", at != 0 && at % 4 == 0 ? " " : "", static_cast<uint8_t>(bytes[at ^ 3]));
    return text;
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string repeated(std::string_view line, int count) {
  std::string text;
  for (int index = 0; index < count; ++index) text += fmt::format("    {}\n", line);
  return text;
}

struct Case {
  const char* cpu;
  const char* body;
  const char* result;
};

// The words are llvm-mc's for the same instruction.
TEST_CASE("each format is encoded for its CPU") {
  const std::vector<Case> cases = {
      {"tahiti", "$vgpr0 = V_ADD_F32_e64 1, $vgpr1, 2, $sgpr2, -1, 3, implicit $mode, implicit $exec",
       "d2060a00 38000501"},
      {"gfx900", "$vgpr0 = V_ADD_F32_e64 1, $vgpr1, 2, $sgpr2, -1, 3, implicit $mode, implicit $exec",
       "d1018200 38000501"},
      {"gfx1030", "$vgpr0 = V_ADD_F32_e64 1, $vgpr1, 2, $sgpr2, -1, 3, implicit $mode, implicit $exec",
       "d5038200 38000501"},
      {"tahiti", "$vgpr0 = V_ADD_CO_U32_e32 $vgpr1, $vgpr2, implicit-def $vcc, implicit $exec", "4a000501"},
      {"gfx900", "$vgpr0 = V_ADD_CO_U32_e32 $vgpr1, $vgpr2, implicit-def $vcc, implicit $exec", "32000501"},
      {"gfx1030", "$sgpr3 = V_CMP_EQ_U32_e64 100, $vgpr1, implicit $exec", "d4c20003 000202ff 00000064"},
      {"gfx900", "$sgpr0 = S_ADD_U32 100, 100, implicit-def $scc", "8000ffff 00000064"},
      {"gfx900", "$vgpr0_vgpr1 = V_FRACT_F64_e32 4613937818241073152, implicit $mode, implicit $exec",
       "7e0064ff 40080000"},
      {"bonaire", "$flat_scr_lo = S_MOV_B32 $sgpr1", "bee80301"},
      {"fiji", "$flat_scr_lo = S_MOV_B32 $sgpr1", "bee60001"},
      {"bonaire", "$sgpr0 = S_LOAD_DWORD_IMM_ci $sgpr2_sgpr3, 256, 0", "c00002ff 00000100"},
      {"gfx900", "$sgpr0 = S_LOAD_DWORD_SGPR_IMM $sgpr2_sgpr3, $sgpr4, -4, 0", "c0024001 081ffffc"},
      {"gfx1030", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, -2048, -2147483644, implicit $exec",
       "dc309800 007d0000"},
      {"gfx900", "$vgpr0 = V_PK_ADD_F16 8, $vgpr1, 11, $vgpr2, 0, 0, 0, 0, 0, implicit $mode, implicit $exec",
       "d38f4200 58020501"},
      {"gfx900", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr1, 0, 6, 0, 4, implicit $exec", "7e0002f9 00840601"},
      {"gfx1030", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 257, 15, 15, 1, implicit $exec",
       "7e0002fa ff090101"},
      {"gfx900", "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 65535, 0, implicit $exec", "d81affff 00000100"},
      {"tahiti",
       "$vgpr0 = BUFFER_LOAD_DWORD_ADDR64 $vgpr0_vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 16, 1, 0, implicit "
       "$exec",
       "e030c010 80000000"},
      {"fiji",
       "$vgpr0 = TBUFFER_LOAD_FORMAT_X_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4, 116, 0, 0, implicit $exec",
       "eba00004 80000000"},
      {"gfx1030", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, -2048, 4, implicit $exec", "dc309800 007d0000"},
      {"fiji",
       "$vgpr0 = IMAGE_LOAD_V1_V1 $vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7, 1, -1, 0, 0, 0, "
       "0, 0, 0, implicit $exec",
       "f0001100 00000001"},
      {"gfx942",
       "$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_4X4X1F32_e64 $vgpr0, $vgpr1, $agpr0_agpr1_agpr2_agpr3, 0, "
       "0, 0, implicit $mode, implicit $exec",
       "d3c28000 04020300"},
      {"gfx90a",
       "$vgpr0_vgpr1 = V_PK_ADD_F32 8, $vgpr2_vgpr3, 8, $vgpr4_vgpr5, 0, 0, 0, 0, 0, implicit $mode, "
       "implicit $exec",
       "d3b24000 18020902"},
      {"gfx1100", "S_DELAY_ALU .id0_VALU_DEP_2_skip_SKIP_1_id1_SALU_CYCLE_1", "bf8704a2"},
      {"gfx1100", "$vgpr0_hi16 = V_ADD_F16_t16_e32 $vgpr1_lo16, $vgpr2_hi16, implicit $mode, implicit $exec",
       "65010501"},
      {"gfx1100", "$vgpr0_hi16 = GLOBAL_LOAD_SHORT_D16_t16 $vgpr2_vgpr3, 0, 0, implicit $exec",
       "dc8e0000 007c0002"},
      {"gfx1100", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $vgpr2, $vgpr3, implicit $exec",
       "ca100102 00000103"},
      {"gfx1201", "$sgpr0 = S_ADD_F32 $sgpr1, 1092616192, implicit $mode", "a000ff01 41200000"},
      {"gfx1250", "$sgpr0_sgpr1 = S_MOV_B64 81985529216486895", "be8001fe 89abcdef 01234567"},
      {"gfx900", "EXP_DONE 12, $vgpr0, $vgpr1, $vgpr2, $vgpr3, -1, 0, 15, implicit $exec",
       "c40018cf 03020100"},
      {"gfx900", "$sgpr3 = S_LOAD_DWORD_SGPR $sgpr0_sgpr1, $sgpr10, 0", "c00000c0 0000000a"},
      {"gfx900", "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, -25536, 0, implicit $exec", "d81a9c40 00000100"},
      {"gfx900", "$sgpr0_sgpr1 = S_MOV_B64 4294966296", "be8001ff fffffc18"},
      {"gfx900", "$sgpr0_sgpr1 = S_MOV_B64 -16", "be8001d0"},
      {"gfx900", "$sgpr0_sgpr1 = S_ASHR_I64 -1000, 1, implicit-def $scc", "908081ff fffffc18"},
      {"gfx906", "$vgpr0 = V_DOT4_I32_I8 8, $vgpr0, 8, $vgpr1, 8, $vgpr2, 0, 0, 0", "d3a84000 1c0a0300"},
      {"gfx900", "S_WAITCNT_soft -16257", "bf8cc07f"},
      {"gfx900", "SI_TCRETURN $sgpr4_sgpr5, 0, 0, csr_amdgpu", "be801d04"},
      {"gfx900", "$vgpr0 = IMPLICIT_DEF\n    WAVE_BARRIER\n    INLINEASM &\"; note\", 1", ""},
  };
  for (const Case& one : cases) {
    CAPTURE(std::string(one.body));
    CHECK(words(one.cpu, one.body) == std::string(one.result));
  }
}

TEST_CASE("what has no encoding is an error with its line") {
  const std::vector<Case> cases = {
      {"gfx900", "%0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec", "%0 is a virtual register"},
      {"gfx900", "$vgpr0 = COPY $vgpr1", "a pass must lower"},
      {"gfx900", "$vgpr0 = NO_SUCH_OPCODE", "no such opcode"},
      {"gfx900", "INLINEASM &\"s_nop 0\", 1", "no assembler"},
      {"fiji",
       "$vgpr0 = BUFFER_LOAD_DWORD_ADDR64 $vgpr0_vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0, implicit $exec",
       "no such instruction"},
      {"gfx900", "$vgpr0 = V_FMAC_F32_e32 $vgpr1, $vgpr2, $vgpr0, implicit $mode, implicit $exec",
       "no such instruction"},
      {"gfx900", "$vgpr0 = V_MAC_F32_e32 $vgpr1, $vgpr2, $vgpr3, implicit $mode, implicit $exec",
       "share the result's register"},
      {"gfx900", "$vgpr0 = V_ADD_F32_e32 $vgpr1, $sgpr2, implicit $mode, implicit $exec",
       "must be of class vgpr_32"},
      {"gfx900", "$vgpr0 = V_ADD_F32_e32 $vgpr1, 1, implicit $mode, implicit $exec", "its operands are not"},
      {"gfx900", "$vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec", "scalar"},
      {"gfx900", "$sgpr102 = S_MOV_B32 0", "has no $sgpr102"},
      {"gfx900", "$sgpr0 = S_MOV_B32 $sgpr_null", "has no $sgpr_null"},
      {"gfx900", "$vgpr256 = V_MOV_B32_e32 0, implicit $exec", "has no $vgpr256"},
      {"gfx900", "$sgpr0 = S_MOV_B32 4294967296", "does not fit"},
      {"gfx900", "$sgpr0 = S_MOVK_I32 32768", "is 32768, but that is out of range"},
      {"gfx900", "$sgpr0 = S_ADD_U32 100, 101, implicit-def $scc", "second literal"},
      {"gfx900", "$vgpr0 = V_MADAK_F32 100, $vgpr1, 101, implicit $mode, implicit $exec", "second literal"},
      {"gfx900", "$vgpr0 = V_AND_B32_e64 100, $vgpr1, implicit $exec", "no room for a literal"},
      {"gfx900", "$vgpr0_vgpr1 = V_FRACT_F64_e32 4607182418800017409, implicit $mode, implicit $exec",
       "does not fit"},
      {"gfx900", "$vgpr0 = V_ADD_F32_e64 0, $vgpr1, 0, $vgpr2, 0, 9, implicit $mode, implicit $exec",
       "omod of V_ADD_F32_e64 is 9"},
      {"tahiti",
       "$vgpr0, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr1, 0, $vgpr1, 0, $vgpr2, 1, 0, implicit $mode, implicit "
       "$exec",
       "cannot be encoded on this CPU"},
      {"tahiti", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 1", "has no glc"},
      {"tahiti", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 256, 0", "outside 0..255"},
      {"fiji", "$vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec, implicit $flat_scr",
       "outside 0..0"},
      {"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4096, 0, implicit $exec", "outside -4096..4095"},
      {"gfx1030", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 2048, 0, implicit $exec", "outside -2048..2047"},
      {"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 4, implicit $exec", "cpol 4 is outside 0..3"},
      {"gfx900", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, -32769, 0, implicit $exec", "out of range"},
      {"gfx900", "$sgpr0_sgpr1 = S_MOV_B64 -1000", "zero-extended"},
      {"gfx900", "$sgpr0_sgpr1 = S_ASHR_I64 4294966296, 1, implicit-def $scc", "sign-extended"},
      {"gfx900", "V_CMP_LT_U64_e32 -17, $vgpr0_vgpr1, implicit-def $vcc, implicit $exec", "zero-extended"},
      {"gfx1030", "$sgpr0 = V_CMP_LT_I64_e64 2147483648, $vgpr0_vgpr1, implicit $exec", "sign-extended"},
      {"fiji", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr0, 0, 6, 0, 4, implicit $exec", "must be a VGPR"},
      {"gfx900", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, -4, 0", "outside 0..1048575"},
      {"gfx900", "$sgpr0 = S_MOV_B32 $tba_lo", "has no $tba_lo"},
      {"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $noreg, 0, 0, implicit $exec", "$noreg has no encoding"},
      {"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, &x, 0, implicit $exec", "&x has no encoding"},
      {"gfx900", "$vgpr0 = V_LDEXP_F32_e64 0, $vgpr0, 1, $vgpr1, 0, 0", "takes no neg or abs"},
  };
  for (const Case& one : cases) {
    const std::string said = words(one.cpu, one.body);
    CAPTURE(said);
    CHECK(said.starts_with("in.mir:5:5: error: cannot encode"));
    CHECK(contains(said, one.result));
  }
}

TEST_CASE("a CPU must be named, and in range") {
  CHECK(contains(words("", "S_ENDPGM 0"), "name one with --mcpu"));
  CHECK(contains(words("gfx1300", "S_ENDPGM 0"), "gfx1300"));
}

TEST_CASE("branches count words, and blocks are aligned") {
  CHECK(words("gfx900", "S_BRANCH %bb.1\n  bb.1 (align 16):\n    S_CBRANCH_SCC1 %bb.0, implicit $scc") ==
        "bf820003 bf800000 bf800000 bf800000 bf85fffb");
  const auto jump = [](int over) {
    return "S_BRANCH %bb.2\n  bb.1:\n" + repeated("S_NOP 1", over) + "  bb.2:\n    S_ENDPGM 0";
  };
  CHECK(words("gfx1010", jump(0x3f)).starts_with("bf820040 bf800000 bf800001"));
  CHECK(words("gfx1030", jump(0x3f)).starts_with("bf82003f bf800001"));
  CHECK(words("gfx900", jump(0x8000)).starts_with("in.mir:5:5: error: branch size exceeds"));
}

TEST_CASE("the listing has each instruction's bytes and the function's size") {
  const std::string listing =
      encode_file(document("$sgpr0 = S_MOV_B32 100\n    S_ENDPGM 0"), "gfx900", CodeFormat::kAssembly);
  CHECK(contains(listing, "f:\n  s_mov_b32 s0, 0x64 "));
  CHECK(contains(listing, "; encoding: [0xff,0x00,0x80,0xbe,0x64,0x00,0x00,0x00]\n  s_endpgm"));
  CHECK(contains(listing, "; size: 12 bytes"));
}

TEST_CASE("an object with a call and a table links") {
  const Sandbox box;
  box.write("a.o", encode_file(R"(--- |
  @table = internal addrspace(4) constant [2 x float] [float 1.000000e+00, float 0x4000000000000000], align 4
  define hidden void @"the callee"() { ret void }
  define protected void @caller() { ret void }
...
---
name: the callee
body: |
  bb.0:
    $sgpr0 = S_MOV_B32 target-flags(amdgpu-rel32-hi) @table + 12
    S_SETPC_B64_return $sgpr30_sgpr31
...
---
name: caller
alignment: 16
body: |
  bb.0:
    BUNDLE implicit-def $sgpr4_sgpr5 {
      $sgpr4_sgpr5 = S_GETPC_B64
      $sgpr4 = S_ADD_U32 internal $sgpr4, target-flags(amdgpu-rel32-lo) @"the callee" + 4, implicit-def $scc
    }
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, @"the callee", csr_amdgpu
...
)",
                               "gfx900", CodeFormat::kObject, "amdgcn-amd-amdhsa"));
  const Outcome read =
      box.run("ld.lld-22 -shared a.o -o a.so && llvm-readelf-22 -hsr -x .rodata a.o | tr -s ' '");
  CAPTURE(read.out + read.err);
  CHECK(read.exit == 0);
  CHECK(contains(read.out, "Flags: 0x12c, gfx900"));
  CHECK(contains(read.out, "0000000000000010 16 FUNC GLOBAL PROTECTED 2 caller"));
  CHECK(contains(read.out, "R_AMDGPU_REL32_LO 0000000000000000 the callee + 4"));
  CHECK(contains(read.out, "R_AMDGPU_REL32_HI 0000000000000000 .rodata + c"));
  CHECK(contains(read.out, "0000803f 00000040"));
}

}  // namespace
}  // namespace remir
