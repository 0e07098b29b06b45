#include "targets/gcn/calling_convention.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace remir::gcn {

bool is_graphics_shader(const Function& function) {
  constexpr std::array<std::string_view, 6> kStages = {"amdgpu_vs", "amdgpu_ls", "amdgpu_hs",
                                                       "amdgpu_es", "amdgpu_gs", "amdgpu_ps"};
  return std::ranges::count(kStages, function.calling_convention()) != 0;
}

bool is_entry(const Function& function) {
  if (const auto stated = function.field("machineFunctionInfo.isEntryFunction")) return *stated == "true";
  const std::string_view convention = function.calling_convention();
  return convention.ends_with("_kernel") || convention == "amdgpu_cs" || is_graphics_shader(function);
}

bool uses_flat_scratch(const Subtarget& subtarget) {
  return subtarget.has("has_flat_scratch") ||
         (subtarget.has_feature("enable-flat-scratch") && subtarget.has_feature("flat-scratch-insts"));
}

unsigned stack_scale(const Function& function) {
  return uses_flat_scratch(function.subtarget()) ? 1 : function.subtarget().attribute("wave_size")->number;
}

}  // namespace remir::gcn
