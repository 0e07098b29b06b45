// Values that the manuals give, or that follow from them at a glance.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "tools/remir/testing/sandbox.h"

namespace remir {
namespace {

struct Case {
  std::string lines, arguments;
  std::vector<std::string> results;
};

void check_cases(const std::string& target, const std::string& end, const std::vector<Case>& cases) {
  const Sandbox sandbox;
  for (const Case& each : cases) {
    std::string body;
    for (const char letter : each.lines + ";" + end)
      body += letter == ';' ? "\n    " : std::string(1, letter);
    sandbox.write("f.mir", "---\nname: f\nbody: |\n  bb.0:\n    " + body + "\n...\n");
    const Outcome outcome = sandbox.run("remir run f.mir " + target + " " + each.arguments);
    for (const std::string& result : each.results)
      CHECK_MESSAGE(contains(outcome.out, result), each.lines, "\n", result, "\n", outcome.out, outcome.err);
  }
}

void check_gcn(const std::string& cpu, const std::vector<Case>& cases) {
  check_cases("--mtriple amdgcn-- --mcpu " + cpu, "S_ENDPGM 0, implicit $vgpr0", cases);
}

constexpr const char* kFourLanes = "--set vgpr1=10,11,12,13 --set vgpr0=7 ";

}  // namespace

TEST_CASE("lanes exchange values as the manual's examples do") {
  const std::string four = kFourLanes;
  const std::string push = "$vgpr0 = DS_PERMUTE_B32 $vgpr2, $vgpr1, 0, implicit $exec";
  const std::string pull = "$vgpr0 = DS_BPERMUTE_B32 $vgpr2, $vgpr1, 0, implicit $exec";
  const std::string addresses = four + "--set vgpr2=0,0,12,4";
  const auto dpp = [](const std::string& controls) {
    return "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, " + controls + ", implicit $exec";
  };
  check_gcn("gfx900",
            {{push, addresses, {"0 = 0x0000000b", "1 = 0x0000000d", "2 = 0x00000000", "3 = 0x0000000c"}},
             {push, addresses + " --exec 0xa", {"lane 1 = 0x0000000d", "lane 3 = 0x00000000"}},
             {pull, addresses, {"0-1 = 0x0000000a", "2 = 0x0000000d", "3 = 0x0000000b"}},
             {pull, addresses + " --exec 0xa", {"lane 1 = 0x00000000", "lane 3 = 0x0000000b"}},
             {"$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 1055, 0, implicit $exec",
              four,
              {"0 = 0x0000000b", "3 = 0x0000000c"}},
             {"$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 32795, 0, implicit $exec",
              four,
              {"0 = 0x0000000d", "2 = 0x0000000b"}},
             {"$vgpr0 = DS_SWIZZLE_B32 $vgpr1, 49184, 0, implicit $exec",
              four,
              {"0 = 0x0000000b", "3 = 0x00000000"}},
             {dpp("273, 15, 15, 0"), four, {"0 = 0x00000007", "1 = 0x0000000a", "3 = 0x0000000c"}},
             {dpp("257, 15, 15, 1"), four, {"0 = 0x0000000b", "3 = 0x00000000"}},
             {dpp("27, 15, 14, 1"), four, {"0-3 = 0x00000007"}},
             {"$vgpr0 = V_ADD_U32_dpp $vgpr0, $vgpr1, $vgpr1, 273, 15, 15, 0, implicit $exec",
              four,
              {"0 = 0x00000007", "1 = 0x00000015"}}});
}

TEST_CASE("the operations of CDNA and RDNA give the manuals' values") {
  const std::string mode = ", implicit $mode, implicit $exec";
  check_gcn("gfx1100",
            {{"$vgpr0_hi16 = V_ADD_F16_t16_e32 $vgpr1_lo16, $vgpr1_hi16" + mode,
              "--set vgpr0=7 --set vgpr1=0x40003c00",
              {"0x42000007"}},
             {"$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11 $vgpr1, 5, $vgpr0, implicit "
              "$exec;$vgpr0 = V_LSHL_OR_B32_e64 $vgpr0, 8, $vgpr1, implicit $exec",
              "--set vgpr0=1 --set vgpr1=2",
              {"0x00000206"}},
             {"$vgpr0 = V_MINMAX_I32_e64 -3, 5, -7, implicit $exec", "", {"0xfffffffd"}},
             {"$vgpr0 = V_DOT4_I32_IU8 9, $vgpr1, 8, $vgpr1, 8, 1, 0, 0, 0, implicit $exec",
              "--set vgpr1=0x2ff",
              {"0xffffff06"}},
             {"DS_WRITE_B32_gfx9 $vgpr1, $vgpr2, 0, 0, implicit $exec;DS_CMPSTORE_B32_gfx9 $vgpr1, $vgpr3, "
              "$vgpr2, 0, 0, implicit $exec;$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0, implicit $exec",
              "--set vgpr1=0 --set vgpr2=4 --set vgpr3=9",
              {"= 0x00000009"}}});
  check_gcn("gfx1201",
            {{"$vgpr0 = V_MINIMUM_F32_e64 0, $vgpr1, 0, 0, 0, 0, implicit $exec",
              "--set vgpr1=0x7fc00000",
              {"0x7fc00000"}},
             {"$vgpr0 = V_MIN_F32_e64 0, $vgpr1, 0, 1065353216, 0, 0" + mode,
              "--set vgpr1=0x7f800001",
              {"0x3f800000"}},
             {"$vgpr0 = V_ADD_F32_e64 0, 1065353216, 0, 1065353216, 0, 1" + mode, "", {"0x40800000"}},
             {"$sgpr0 = S_ADD_F16 $sgpr1, $sgpr1, implicit $mode;$vgpr0 = COPY $sgpr0",
              "--set sgpr1=0x12343c00",
              {"0x00004000"}}});
  check_gcn("gfx950",
            {{"$vgpr0 = V_BITOP3_B32_e64 12, 10, 0, 48, implicit $exec", "", {"0x00000004"}},
             {"$vgpr0 = V_CVT_PK_BF16_F32_e64 0, $vgpr1, 0, $vgpr2, 0, 0" + mode,
              "--set vgpr1=0x3f808000 --set vgpr2=0x3f818000",
              {"0x3f823f80"}},
             {"$vgpr0_vgpr1 = V_PK_MOV_B32 12, $vgpr2_vgpr3, 8, $vgpr2_vgpr3, 0, 0, 0, 0, 0, implicit $exec",
              "--set vgpr2=2 --set vgpr3=3",
              {"0x00000003"}}});
}

TEST_CASE("what feeds a whole-wave or whole-quad copy runs in inactive lanes too") {
  const std::string neighbour = "%n:vgpr_32 = DS_SWIZZLE_B32 %v, 1055, 0, implicit $exec;%r:vgpr_32 = ";
  const std::string end = " %n, implicit $exec;$vgpr0 = COPY %r";
  const std::string copied = "%v:vgpr_32 = COPY $vgpr1;" + neighbour;
  const std::string first_lane = std::string(kFourLanes) + "--exec 1";
  check_gcn("gfx900", {{copied + "SOFT_WQM" + end, first_lane, {"lane 0 = 0x00000000"}},
                       {copied + "WQM" + end, first_lane, {"lane 0 = 0x0000000b"}},
                       {"%k:vgpr_32 = V_MOV_B32_e32 5, implicit $exec;%s:sreg_64_xexec = IMPLICIT_DEF;"
                        "%v:vgpr_32 = V_SET_INACTIVE_B32 0, $vgpr1, 0, %k, %s, implicit $exec;" +
                            neighbour + "STRICT_WWM" + end,
                        first_lane,
                        {"lane 0 = 0x00000005"}}});
}

TEST_CASE("media, cube and legacy arithmetic") {
  const auto on_three = [](const std::string& opcode, const std::string& clamp) {
    return "$vgpr0 = " + opcode + " $vgpr0, $vgpr1, $vgpr2" + clamp + ", implicit $exec";
  };
  const std::string bytes = "--set vgpr0=0x01ff0503 --set vgpr1=0x00fe0208 --set vgpr2=0x100";
  const auto cube = [](const std::string& what) {
    return "$vgpr0 = V_CUBE" + what +
           "_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0, implicit $mode, implicit $exec";
  };
  const std::string direction = "--set vgpr0=1.0 --set vgpr1=-4.0 --set vgpr2=2.0";
  const auto of_zero = [](const std::string& opcode) {
    return "$vgpr0 = " + opcode + "_F32_e32 0, implicit $mode, implicit $exec";
  };
  // The segments of 2/pi are 0x3fe45f306dc9c882 and 0x3c94a7f09d5f47d4.
  const auto segment = [](const std::string& which) {
    return "$vgpr0_vgpr1 = V_TRIG_PREOP_F64_e64 0, 0, 0, " + which + ", 0, 0, implicit $mode, implicit $exec";
  };
  check_gcn("tahiti", {{on_three("V_LERP_U8_e64", ""), bytes, {"= 0x00fe0405"}},
                       {on_three("V_SAD_U8_e64", ", 0"), bytes, {"= 0x0000010a"}},
                       {on_three("V_MSAD_U8_e64", ", 0"), bytes, {"= 0x00000109"}},
                       {on_three("V_SAD_U16_e64", ", 0"), bytes, {"= 0x000004fc"}},
                       {cube("ID"), direction, {", 3)"}},
                       {cube("SC"), direction, {", 1)"}},
                       {cube("TC"), direction, {", -2)"}},
                       {cube("MA"), direction, {", -8)"}},
                       {of_zero("V_RSQ_CLAMP"), "", {"= 0x7f7fffff"}},
                       {of_zero("V_RCP_LEGACY"), "", {"= 0x00000000"}},
                       {segment("0"), "", {"= 0x6dc9c882"}},
                       {segment("1"), "", {"= 0x9d5f47d4"}},
                       {"$vgpr0 = V_CVT_PKNORM_I16_F32_e32 $vgpr0, $vgpr1, implicit $mode, implicit $exec",
                        "--set vgpr0=-3.0 --set vgpr1=0.25",
                        {"= 0x20008001"}}});
}

TEST_CASE("buffers, atomics and indexed registers") {
  // Three records of 16 bytes, from 0x1000.
  const std::string buffer =
      "--set sgpr0=0x1000 --set sgpr1=0x100000 --set sgpr2=3 --set sgpr3=0 --memory 0x1020=5,6,7 ";
  const std::string rsrc = "$sgpr0_sgpr1_sgpr2_sgpr3";
  const std::string vector = "--set sgpr0=20 --set sgpr1=21 --set sgpr2=22 --set sgpr3=23 --set m0=2";
  check_gcn("gfx900",
            {{"$vgpr0 = BUFFER_LOAD_DWORD_IDXEN $vgpr0, " + rsrc + ", 4, 4, 0, 0, implicit $exec",
              buffer + "--set vgpr0=2,3",
              {"lane 0 = 0x00000007", "lane 1 = 0x00000000"}},
             {"$vgpr0 = TBUFFER_LOAD_FORMAT_X_IDXEN $vgpr0, " + rsrc + ", 0, 4, 68, 0, 0, implicit $exec",
              buffer + "--set vgpr0=2",
              {"= 0x00000006"}},
             {"$vgpr0 = BUFFER_ATOMIC_ADD_IDXEN_RTN $vgpr0, $vgpr1, " + rsrc + ", 0, 0, 1, implicit $exec",
              buffer + "--set vgpr0=1,2 --set vgpr1=2",
              {"lane 0 = 0x00000005", "lane 1 = 0x00000006", "0x1020 = 0x00000008"}},
             {"$vgpr0 = DS_ADD_RTN_F32_gfx9 $vgpr1, $vgpr0, 8, 0, implicit $exec",
              "--set vgpr0=0.5,2.0 --set vgpr1=8 --memory local:16=1.0",
              {"lane 1 = 0x3fc00000", "local memory at 0x10 = 0x40600000"}},
             {"$sgpr4 = S_MOVRELS_B32 $sgpr1, implicit $m0, implicit " + rsrc + ";$vgpr0 = COPY $sgpr4",
              vector,
              {"= 0x00000017"}},
             {"$sgpr4 = S_MOVRELS_B32 $sgpr2, implicit $m0, implicit " + rsrc + ";$vgpr0 = COPY $sgpr4",
              vector,
              {"= poison"}}});
}

TEST_CASE("a pixel shader's instructions, and events") {
  // Two primitives, the second from lane 4 on. Channel y of attribute 1 is at words 26 and 38.
  const std::string parameters =
      "--set m0=0x10000 --set vgpr0=0.5 --exec 0x11 --memory parameter:104=1.0,4.0 --memory "
      "parameter:152=2.0,8.0";
  check_gcn("gfx900", {{"$vgpr0 = V_INTERP_P1_F32 $vgpr0, 1, 1, implicit $mode, implicit $m0, implicit $exec",
                        parameters,
                        {"lane 0 = 0x40400000", "lane 4 = 0x40c00000"}},
                       {"SI_KILL_I1_PSEUDO $sgpr0_sgpr1, 0, implicit-def $exec, implicit-def $scc, implicit "
                        "$exec;$vgpr0 = COPY $exec_lo",
                        "--set sgpr0_sgpr1=6 --exec 3",
                        {"f:\n  $vgpr0 lane 1 = 0x00000002"}},
                       {"EXP_DONE 1, $vgpr0, $vgpr1, $vgpr1, $vgpr1, 0, 1, 12, implicit $exec",
                        "--set vgpr1=9 --exec 1",
                        {"export memory at 0x14 = 0x00000009", "export_manner memory at 0x4 = 0x0000003c"}},
                       {"S_BARRIER;S_SENDMSG 3, implicit $exec, implicit $m0",
                        "--set m0=5",
                        {"barrier() after 0 events", "message(0x3, 0x5) after 1 event"}},
                       {"S_SETREG_IMM32_B32 48, 18433, implicit-def $mode, implicit $mode;"
                        "$sgpr0 = S_GETREG_B32 6401, implicit $mode;$vgpr0 = COPY $sgpr0",
                        "",
                        {"= 0x00000003"}}});
}

TEST_CASE("x86 addresses, halves and flags") {
  check_cases(
      "--mtriple x86_64--", "RET 0, $rax, implicit $eflags",
      {{"$eax = MOV32rm $rdi, 8, $rsi, -4, $fs",
        "--set rax=-1 --set rdi=0x100 --set rsi=2 --set fs_base=0x1000 --memory 0x110c=77",
        {"$eax = 0x0000004d", "$rax = 0x00000000"}},
       {"$rax = BSWAP64r $rax", "--set rax=0x0102030405060708", {"$eax = 0x04030201", "$rax = 0x08070605"}},
       {"CMP32rr $esi, $edi, implicit-def $eflags", "--set esi=1 --set edi=2", {"$eflags = 0x00000095"}},
       {"$eax = ADD32ri $eax, 1, implicit-def $eflags", "--set eax=0x7fffffff", {"$eflags = 0x00000894"}},
       {"$al = MOV8ri 1", "--set eax=0x1234", {"$eax = 0x00001201"}}});
}

TEST_CASE("a Hexagon multiplexer looks at one bit") {
  check_cases("--mtriple hexagon", "PS_jmpret $r31, implicit-def dead $pc, implicit $r0",
              {{"$r0 = C2_muxir $p0, $r1, 9", "--set p0=0xfe --set r1=4", {"= 0x00000009"}},
               {"$p0 = C2_not $p0;$r0 = C2_muxri $p0, 9, $r1", "--set p0=0xfe --set r1=4", {"= 0x00000009"}},
               {"$p0 = C2_cmpgti $r1, -1;$r0 = C2_muxii $p0, 1, 2", "--set r1=0", {"= 0x00000001"}}});
}

}  // namespace remir
