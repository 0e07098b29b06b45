#include <doctest/doctest.h>

#include <array>
#include <string>
#include <vector>

#include "engine/mir/snippet.h"
#include "engine/mir/target_hooks.h"
#include "engine/safety/legality.h"
#include "targets/gcn/gcn.h"

namespace remir::gcn {
namespace {

const TargetHooks& hooks() { return target().hooks; }

Snippet parse(const std::string& cpu, const std::string& text) {
  static const std::array targets = {&target()};
  return {text, {.target = {.targets = targets, .triple = "amdgcn", .cpu = cpu}}};
}

Snippet with_header(const std::string& definition, const std::string& attributes, const std::string& info) {
  return parse("gfx900", "--- |\n  define " + definition +
                             " void @f() #0 { ret void }\n  attributes #0 = { nounwind " + attributes +
                             " }\n...\n---\nname: f\nmachineFunctionInfo: { " + info +
                             " }\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n");
}

PhysRegId reg(const char* name) { return target().description.find_register(name).value_or(0); }

TEST_CASE("legality") {
  struct Case {
    std::string cpu, label, instr;
  };
  const std::vector<Case> cases = {
      {"gfx900", "", "$vgpr0 = V_FMA_F32_e64 0, $sgpr0, 0, $sgpr0, 0, 1065353216, 0, 0"},
      {"gfx900", "constant_bus", "$vgpr0 = V_FMA_F32_e64 0, $sgpr0, 0, $sgpr1, 0, $vgpr1, 0, 0"},
      {"gfx1030", "", "$vgpr0 = V_FMA_F32_e64 0, $sgpr0, 0, 100, 0, 100, 0, 0"},
      {"gfx1030", "constant_bus", "$vgpr0 = V_FMA_F32_e64 0, $sgpr0, 0, $sgpr1, 0, 100, 0, 0"},
      {"gfx1030", "literal", "$vgpr0 = V_FMA_F32_e64 0, $vgpr0, 0, 100, 0, 101, 0, 0"},
      {"gfx1030", "constant_bus", "$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $sgpr0, $sgpr2_sgpr3"},
      {"gfx900", "constant_bus", "$vgpr0 = V_CNDMASK_B32_e32 $sgpr0, $vgpr0"},
      {"gfx900", "constant_bus", "$vgpr0 = V_MADAK_F32 $sgpr0, $vgpr0, 0"},
      {"gfx900", "", "$vgpr0 = V_WRITELANE_B32 $sgpr0, $m0, $vgpr0"},
      {"gfx900", "constant_bus", "$vgpr0 = V_WRITELANE_B32 $sgpr0, $sgpr1, $vgpr0"},
      {"gfx1030", "literal", "$sgpr0 = V_READLANE_B32 $vgpr0, 65"},
      {"gfx900", "", "$vgpr0 = V_AND_B32_e64 4294967280, $vgpr0"},
      {"gfx900", "literal", "$vgpr0 = V_AND_B32_e64 -17, $vgpr0"},
      {"gfx900", "literal", "$vgpr0 = V_AND_B32_e64 2147483648, $vgpr0"},
      {"fiji", "", "$vgpr0 = V_MUL_F32_e64 0, 1042479491, 0, $vgpr0, 0, 0"},
      {"tahiti", "literal", "$vgpr0 = V_MUL_F32_e64 0, 1042479491, 0, $vgpr0, 0, 0"},
      {"gfx900", "", "$vgpr0 = V_ADD_F16_e64 0, -17408, 0, $vgpr0, 0, 0"},
      {"gfx900", "literal", "$vgpr0 = V_ADD_F16_e64 0, 1065353216, 0, $vgpr0, 0, 0"},
      {"gfx900", "literal", "$vgpr0 = V_ADD_U16_e64 15360, $vgpr0, 0"},
      {"gfx900", "literal", "$vgpr0 = V_FMA_F16_gfx9_e64 4, 15360, 0, $vgpr0, 0, $vgpr0, 0, 0, 0"},
      {"gfx900", "", "$vgpr0 = V_PK_ADD_F16 0, 15360, 8, $vgpr0, 0, 0, 0, 0, 0"},
      {"gfx900", "literal", "$vgpr0 = V_PK_ADD_F16 8, 1006648320, 8, $vgpr0, 0, 0, 0, 0, 0"},
      {"gfx900", "literal", "$vgpr0 = V_MAD_MIX_F32 0, 15360, 0, $vgpr0, 0, $vgpr0, 0, 0, 0"},
      {"gfx900", "", "$vgpr0_vgpr1 = V_RCP_F64_e32 4621819117588971520"},
      {"gfx900", "literal", "$vgpr0_vgpr1 = V_RCP_F64_e32 4621819117588971521"},
      {"gfx900", "literal", "$sgpr0_sgpr1 = S_AND_B64 $sgpr0_sgpr1, -100"},
      {"gfx900", "", "$sgpr0_sgpr1 = S_MOV_B64 4294967295"},
      {"gfx900", "literal", "$sgpr0 = S_ADD_U32 100, 101"},
      {"gfx900", "literal", "$sgpr0 = S_ADD_I32 100, &symbol"},
      {"fiji", "sdwa", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr0, 0, 6, 0, 5"},
      {"gfx900", "", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr0, 0, 6, 0, 5"},
      {"gfx900", "sdwa", "$vgpr0 = V_MOV_B32_sdwa 0, 1, 0, 6, 0, 5"},
      {"gfx900", "sdwa", "$vgpr0 = V_MOV_B32_sdwa 0, $vgpr1, 0, 5, 2, 5"},
      {"gfx900", "",
       "$vgpr0 = V_MOV_B32_sdwa 0, $vgpr1, 0, 5, 2, 5, implicit $exec, implicit $vgpr0(tied-def 0)"},
      {"gfx900", "", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 322, 15, 15, 0"},
      {"gfx1030", "range", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 322, 15, 15, 0"},
      {"gfx900", "range", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 337, 15, 15, 0"},
      {"gfx900", "range", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 272, 15, 15, 0"},
      {"gfx900", "range", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, -4, 0"},
      {"gfx900", "", "$sgpr0 = S_LOAD_DWORD_SGPR_IMM $sgpr0_sgpr1, $sgpr2, -4, 0"},
      {"fiji", "range", "S_STORE_DWORD_SGPR $sgpr2, $sgpr0_sgpr1, $sgpr3, 0"},
      {"gfx900", "range", "$vgpr0 = SCRATCH_LOAD_DWORD $vgpr0, -4, 0"},
      {"gfx1010", "", "$vgpr0 = SCRATCH_LOAD_DWORD $vgpr0, -4, 0"},
      {"gfx1010", "range", "$vgpr0 = SCRATCH_LOAD_UBYTE $vgpr0, -1, 0"},
      {"gfx900", "", "$vgpr0 = IMAGE_LOAD_V1_V1 $vgpr0, %0:sgpr_256, 4, 0, 0, 0, 0, 0, 0, 0"},
      {"gfx900", "range", "$vgpr0 = IMAGE_LOAD_V1_V1 $vgpr0, %0:sgpr_256, 5, 0, 0, 0, 0, 0, 0, 0"},
      {"gfx900", "modifier", "$vgpr0 = V_LDEXP_F32_e64 0, $vgpr0, 1, $vgpr1, 0, 0"},
      {"gfx900", "same_source", "$vgpr0, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0"},
      {"gfx900", "literal", "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 65, 0, 0, 0"},
      {"gfx900", "modifier", "$vgpr0 = V_MOV_B32_sdwa 1, $vgpr1, 0, 6, 0, 5"},
      {"gfx900", "modifier", "$vgpr0 = V_RCP_F32_sdwa 16, $vgpr1, 0, 0, 6, 0, 5"},
      {"tahiti", "", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 255, 0"},
      {"tahiti", "range", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 256, 0"},
      {"gfx900", "range", "$sgpr0 = S_BUFFER_LOAD_DWORD_IMM $sgpr0_sgpr1_sgpr2_sgpr3, -4, 0"},
      {"gfx900", "", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, -4096, 0"},
      {"gfx1030", "range", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 2048, 0"},
      {"gfx1010", "range", "$vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 4, 0"},
      {"gfx900", "range", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 4"}};
  for (const Case& each : cases) {
    INFO(each.cpu, ": ", each.instr);
    const Snippet snippet = parse(each.cpu, each.instr + "\n");
    const Instr& instr = *snippet.function().blocks()[0]->first;
    REQUIRE(instr.info != nullptr);
    PassRun run;
    Rewriter rewriter(snippet.function(), run);
    const Illegal illegal = find_illegal(rewriter, instr, {}, true).value_or(Illegal{});
    CHECK_MESSAGE(illegal.label == each.label, illegal.reason);
    CHECK(illegal.reason.empty() == each.label.empty());
    const Illegal unexplained = find_illegal(rewriter, instr, {}, false).value_or(Illegal{});
    CHECK(unexplained.label == each.label);
    CHECK(unexplained.reason.empty());
  }
}

TEST_CASE("the source to repair is one that may be a VGPR") {
  const Snippet snippet =
      parse("gfx900", "$vgpr0 = V_CNDMASK_B32_e64 0, $sgpr0, 0, 0, $sgpr2_sgpr3, implicit $exec\n");
  const Illegal illegal =
      hooks().check_legal(snippet.function(), *snippet.function().blocks()[0]->first).value_or(Illegal{});
  CHECK(illegal.operand == 2);
  CHECK(illegal.repair_class == target().description.find_class("vgpr_32"));
}

TEST_CASE("the float mode comes from the header alone, as for llc") {
  const auto mode = [](std::string_view field, const auto&... header) {
    const Description& gcn = target().description;
    return mode_on_entry(with_header(header...).function(), gcn.mode_fields[gcn.find_mode_field(field)]);
  };
  CHECK(mode("ieee", "amdgpu_kernel", "", "") == true);
  CHECK(mode("ieee", "amdgpu_ps", R"("amdgpu-ieee"="false")", "") == true);
  CHECK(mode("f32_output_denormals", "", R"("denormal-fp-math"="preserve-sign")", "") == true);
  CHECK(mode("ieee", "", R"("amdgpu-ieee"="true")", "mode: { ieee: false }") == false);
  const char* split = "mode: { fp32-output-denormals: false }";
  CHECK(mode("f32_output_denormals", "", "", split) == false);
  CHECK(mode("f32_input_denormals", "", "", split) == true);
  CHECK(mode("f16_output_denormals", "", "", split) == true);
  const char* dynamic_input = R"("denormal-fp-math"="ieee,dynamic")";
  CHECK_FALSE(
      mode("f32_input_denormals", "", dynamic_input, "mode: { fp32-input-denormals: true }").has_value());
  CHECK(mode("f32_output_denormals", "", dynamic_input, "") == true);
}

TEST_CASE("a callable function keeps its caller's registers") {
  const Snippet callee =
      with_header("", "", "stackPtrOffsetReg: '$sgpr32', wwmReservedRegs: [ '$vgpr1', '$vgpr3' ]");
  const Snippet kernel = with_header("amdgpu_kernel", "", "");
  for (const char* name : {"sgpr32_sgpr33", "vgpr3", "vgpr256", "sgpr102", "agpr0"})
    CHECK(hooks().is_reserved(callee.function(), reg(name)));
  for (const char* name : {"sgpr4", "vgpr39", "vgpr48", "vcc"})
    CHECK(hooks().is_scratch(callee.function(), reg(name)));
  for (const char* name : {"sgpr30", "vgpr39_vgpr40", "vgpr1"}) {
    CHECK_FALSE(hooks().is_scratch(callee.function(), reg(name)));
    CHECK(hooks().is_scratch(kernel.function(), reg(name)));
  }
}

TEST_CASE("a function keeps to the registers that let its waves run at once") {
  const auto count = [](const std::string& file, const std::string& definition,
                        const std::string& attributes) {
    const Snippet snippet = with_header(definition, attributes, "");
    int usable = 0;
    while (usable < 256 &&
           hooks().is_scratch(snippet.function(), reg((file + std::to_string(usable)).c_str())))
      ++usable;
    return usable;
  };
  CHECK(count("vgpr", "amdgpu_kernel", "") == 64);
  CHECK(count("vgpr", "amdgpu_kernel", R"("amdgpu-flat-work-group-size"="1,768")") == 84);
  CHECK(count("vgpr", "amdgpu_kernel", R"("amdgpu-flat-work-group-size"="1,256")") == 256);
  CHECK(count("vgpr", "amdgpu_kernel", R"("amdgpu-waves-per-eu"="10")") == 24);
  CHECK(count("vgpr", "amdgpu_kernel", R"("amdgpu-waves-per-eu"="1,2")") == 64);
  CHECK(count("vgpr", "amdgpu_kernel", R"("amdgpu-num-vgpr"="40")") == 40);
  CHECK(count("vgpr", "amdgpu_kernel", R"("target-cpu"="gfx1030")") == 128);
  CHECK(count("vgpr", "amdgpu_kernel", R"("target-cpu"="gfx1030" "target-features"="+cumode")") == 64);
  CHECK(count("vgpr", "amdgpu_ps", "") == 256);
  CHECK(count("sgpr", "amdgpu_kernel", "") == 102);
  CHECK(count("sgpr", "amdgpu_kernel", R"("amdgpu-waves-per-eu"="10")") == 74);
  CHECK(count("sgpr", "amdgpu_kernel", R"("amdgpu-num-sgpr"="30")") == 24);
}

TEST_CASE("a bank and a type give a class") {
  const Snippet snippet = parse(
      "gfx1030",
      "%0:vcc(s1) = G_IMPLICIT_DEF\n%1:sgpr(<3 x s32>) = G_IMPLICIT_DEF\n%2:vgpr(p3) = G_IMPLICIT_DEF\n");
  const Function& function = snippet.function();
  std::string classes;
  for (const Instr* instr = function.blocks()[0]->first; instr != nullptr; instr = instr->next) {
    const Reg result = instr->operands[0].reg;
    classes += target().description.classes[hooks().class_for(function, function.kind(result))].name.view();
    classes += hooks().is_per_lane(function, result) ? "* " : " ";
  }
  CHECK(classes == "sreg_32_xm0_xexec sgpr_96 vgpr_32* ");
}

}  // namespace
}  // namespace remir::gcn
