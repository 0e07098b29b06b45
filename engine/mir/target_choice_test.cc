#include <doctest/doctest.h>

#include <string>

#include "engine/mir/testing/whole_file.h"

namespace remir {
namespace {

using testing::WholeFile;

constexpr const char* kFunction = "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";

TargetOptions flags(const std::string& cpu, const std::string& features = "",
                    const std::string& triple = "") {
  return {all_targets(), triple, cpu, features};
}

bool has_feature(const std::string& cpu, const std::string& features, const std::string& name) {
  return WholeFile(kFunction, flags(cpu, features)).module.subtarget().has_feature(name);
}

bool has_opcode(const std::string& cpu, const std::string& features, const std::string& name) {
  const WholeFile file(kFunction, flags(cpu, features));
  return file.module.subtarget().has_opcode(*file.module.subtarget().description().find_opcode(name));
}

std::string error_of(const TargetOptions& options, const std::string& text = kFunction) {
  try {
    const WholeFile file(text, options);
  } catch (const InputError& error) {
    return error.diagnostics().at(0).message;
  }
  return "";
}

std::string with_attributes(const std::string& attributes) {
  return "--- |\n  target triple = \"amdgcn--\"\n  define void @f() #0 { ret void }\n  attributes #0 = { " +
         attributes + " }\n...\n" + kFunction;
}

TEST_CASE("features start as the CPU's, and the last flag wins") {
  CHECK(has_feature("gfx1010", "", "vcmpx-permlane-hazard"));
  CHECK_FALSE(has_feature("gfx1030", "", "vcmpx-permlane-hazard"));
  CHECK(has_feature("gfx1030", "vcmpx-permlane-hazard", "vcmpx-permlane-hazard"));
  CHECK_FALSE(has_feature("gfx1010", "+vscnt,-vscnt", "vscnt"));
  CHECK(has_feature("gfx1010", "-vscnt,+vscnt", "vscnt"));
  CHECK(has_feature("gfx1010", "", "wavefrontsize32"));
  CHECK_FALSE(has_feature("gfx1010", "+wavefrontsize64", "wavefrontsize32"));
  CHECK(has_feature("gfx900", "+wavefrontsize32,-wavefrontsize32", "wavefrontsize64"));
}

TEST_CASE("a feature brings what it implies, and takes along what implies it") {
  CHECK(has_feature("fiji", "+gfx9", "vop3p"));
  CHECK_FALSE(has_feature("gfx900", "-vop3p", "gfx9"));
  CHECK(has_feature("gfx900", "-vop3p", "dpp"));
}

TEST_CASE("xnack and sramecc may be on wherever they are supported and not switched off") {
  CHECK(has_feature("gfx900", "", "xnack"));
  CHECK_FALSE(has_feature("gfx900", "-xnack", "xnack"));
  CHECK_FALSE(has_feature("gfx1030", "+xnack", "xnack"));
  CHECK(has_feature("gfx906:xnack-", "", "sramecc"));
  CHECK_FALSE(has_feature("gfx906:xnack+:sramecc-", "", "sramecc"));

  const WholeFile unnamed(kFunction, flags("", "", "amdgcn"));
  CHECK(unnamed.module.subtarget().may_have_feature("xnack"));
  CHECK_FALSE(unnamed.module.subtarget().has_feature("xnack"));
}

TEST_CASE("opcodes and attributes follow their features") {
  CHECK(has_opcode("gfx906", "+xnack", "V_FMA_MIX_F32"));
  CHECK_FALSE(has_opcode("gfx906", "-fma-mix-insts", "V_FMA_MIX_F32"));
  CHECK_FALSE(has_opcode("gfx900", "+xnack", "V_FMAC_F32_e32"));
  CHECK(has_opcode("gfx900", "+dl-insts", "V_FMAC_F32_e32"));
  CHECK_FALSE(has_opcode("fiji", "+dl-insts", "V_FMAC_F32_e32"));
  CHECK_FALSE(
      WholeFile(kFunction, flags("gfx1030", "-vop3-literal")).module.subtarget().has("has_vop3_literal"));
}

TEST_CASE("a function's features win over the flags, and may be another release's") {
  const WholeFile file(
      with_attributes(R"("target-cpu"="gfx906" "target-features"="+fp32-denormals,-dl-insts")"),
      flags("", "+dl-insts,-xnack"));
  CHECK_FALSE(file.functions[0]->subtarget().has_feature("dl-insts"));
  CHECK_FALSE(file.functions[0]->subtarget().has_feature("xnack"));
  CHECK(file.warnings.at(0).message == "the function's target-features wins over --mattr=+dl-insts,-xnack");

  const std::string run =
      "# RUN: llc -mtriple=amdgcn -mattr=+fp32-denormals,-xnack -mcpu=gfx900 -mattr=-dpp\n";
  CHECK(WholeFile(run + kFunction).module.subtarget().features == "-xnack,-dpp");
}

TEST_CASE("an unknown name in the flags is an error, and a CPU that only LLVM knows is not") {
  CHECK(error_of(flags("gfx9000")).starts_with("there is no CPU 'gfx9000'; did you mean 'gfx900"));
  CHECK(error_of(flags("gfx900", "+wavefrontsize46")).find("did you mean 'wavefrontsize") !=
        std::string::npos);
  CHECK(error_of(flags("gfx900:xnak+")) == "there is no feature 'xnak'; did you mean 'xnack'?");
  CHECK(error_of(flags("gfx900", "+avx2", "amdgcn")).starts_with("there is no feature 'avx2' for gcn"));
  CHECK(error_of(flags("gfx900", "+avx2,+real-true16")).empty());
  CHECK(error_of(flags("gfx1200", "", "amdgcn")).empty());
  CHECK(error_of(flags("cortex-a53", "+neon", "aarch64")).empty());
  CHECK(error_of(flags(""), with_attributes(R"("target-cpu"="gfx1999")")).empty());
}

TEST_CASE("a triple may name the CPU") {
  const auto named = [](const std::string& triple, const std::string& cpu = "") {
    const WholeFile file("# RUN: llc -mtriple=" + triple + "\n" + kFunction, flags(cpu));
    const Subtarget& subtarget = file.module.subtarget();
    REQUIRE(subtarget.is_supported());
    return std::string(subtarget.triple) + " " + std::string(subtarget.cpu_name) + " " +
           std::string(subtarget.features);
  };
  CHECK(named("amdgpu9.00") == "amdgcn gfx900 ");
  CHECK(named("amdgpu10.30-amd-amdhsa") == "amdgcn-amd-amdhsa gfx1030 ");
  CHECK(named("amdgpu10.3-amd-amdpal") == "amdgcn-amd-amdpal gfx10-3-generic ");
  CHECK(named("amdgpu9--", "gfx906") == "amdgcn-- gfx906 ");
  CHECK(named("amdgpu-amd-amdhsa") == "amdgcn-amd-amdhsa  ");
  CHECK(named("amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-") == "amdgcn-amd-amdhsa- gfx906 +sramecc,-xnack");
}

}  // namespace
}  // namespace remir
