#include "targets/gcn/calling_convention.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace remir::gcn {
namespace {

bool is_shader(const Function& function) {
  constexpr std::array<std::string_view, 9> kShaders = {
      "amdgpu_vs", "amdgpu_ls",       "amdgpu_hs",
      "amdgpu_es", "amdgpu_gs",       "amdgpu_ps",
      "amdgpu_cs", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"};
  return std::ranges::count(kShaders, function.calling_convention()) != 0;
}

}  // namespace

bool is_entry(const Function& function) {
  if (const auto stated = function.field("machineFunctionInfo.isEntryFunction")) return *stated == "true";
  const std::string_view convention = function.calling_convention();
  return convention.ends_with("_kernel") ||
         (is_shader(function) && !convention.starts_with("amdgpu_cs_chain"));
}

}  // namespace remir::gcn
