#include "targets/gcn/register_budget.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "engine/base/text.h"
#include "targets/gcn/attributes.h"
#include "targets/gcn/calling_convention.h"

namespace remir::gcn {
namespace {

// Higher ones need a mode that only llc sets.
constexpr unsigned kPlainVgprs = 256;
constexpr unsigned kTrapHandlerSgprs = 16;

unsigned fact(const Function& function, Name name) { return least_of(function.subtarget(), name); }

unsigned wave_size(const Function& function) { return function.subtarget().attribute("wave_size")->number; }

// An attribute such as "1,256". A part that is missing or no number is 0.
std::pair<unsigned, unsigned> numbers_of(const Function& function, std::string_view attribute) {
  std::string_view text = function.attribute(attribute).value_or("");
  const unsigned first = parse_number<unsigned>(trim(take_until(text, ','))).value_or(0);
  return {first, parse_number<unsigned>(trim(text)).value_or(0)};
}

// On one SIMD. A work-group's waves are spread over four of them, or two in CU mode.
unsigned waves_needed(const Function& function) {
  const bool has_two =
      function.subtarget().may_have("pairs_compute_units") && function.subtarget().may_have_feature("cumode");
  const unsigned lanes = wave_size(function) * (has_two ? 2 : 4);
  const unsigned of_group = (group_sizes(function).second + lanes - 1) / lanes;
  const auto [least, most] = numbers_of(function, "amdgpu-waves-per-eu");
  const bool is_possible =
      (most == 0 || least <= most) && std::max(least, most) <= fact(function, "waves_per_simd");
  return is_possible ? std::max(of_group, least) : of_group;
}

unsigned rounded_down(unsigned count, unsigned granule) { return count / granule * granule; }

unsigned vector_share(const Function& function) {
  const unsigned scale = 64 / wave_size(function);
  const unsigned granule = greatest_of(function.subtarget(), "vgpr_granule") * scale;
  return rounded_down(fact(function, "vgprs_per_simd") * scale / waves_needed(function), granule);
}

// Where both kinds are one file, llc gives AGPRs half of it unless the function says how many it needs.
unsigned share_of_agprs(const Function& function) {
  constexpr unsigned kGranule = 4;
  if (!function.attribute("amdgpu-agpr-alloc")) return vector_share(function) / 2;
  const unsigned asked = numbers_of(function, "amdgpu-agpr-alloc").first;
  return std::min(rounded_down(asked + kGranule - 1, kGranule), vector_share(function));
}

}  // namespace

std::pair<unsigned, unsigned> group_sizes(const Function& function) {
  const auto [least, most] = numbers_of(function, "amdgpu-flat-work-group-size");
  if (least >= 1 && least <= most && most <= kLargestGroup) return {least, most};
  return {1, is_graphics_shader(function) ? wave_size(function) : kLargestGroup};
}

unsigned most_waves_asked(const Function& function) {
  const unsigned most = numbers_of(function, "amdgpu-waves-per-eu").second;
  return most >= waves_needed(function) ? most : 0;
}

unsigned vgpr_budget(const Function& function) {
  unsigned budget = vector_share(function);
  if (function.subtarget().may_have("shares_vgprs_with_agprs")) budget -= share_of_agprs(function);
  for (const char* attribute : {"amdgpu-num-vgpr", "amdgpu-dynamic-vgpr-block-size"}) {
    if (const unsigned asked = numbers_of(function, attribute).first; asked != 0)
      budget = std::min(budget, asked);
  }
  return std::min(budget, kPlainVgprs);
}

unsigned agpr_budget(const Function& function) {
  if (!function.subtarget().may_have("shares_vgprs_with_agprs")) return vgpr_budget(function);
  return std::min(share_of_agprs(function), vgpr_budget(function));
}

unsigned sgpr_budget(const Function& function) {
  const Subtarget& subtarget = function.subtarget();
  const unsigned special = greatest_of(subtarget, "special_sgprs");
  unsigned budget = fact(function, "sgpr_count");
  if (subtarget.may_have("shares_sgprs")) {
    const bool has_handler = subtarget.may_have_feature("trap-handler") ||
                             subtarget.triple.find("-amdhsa") != std::string_view::npos;
    const unsigned share =
        fact(function, "sgprs_per_simd") / waves_needed(function) - (has_handler ? kTrapHandlerSgprs : 0);
    budget = std::min(budget, rounded_down(share, greatest_of(subtarget, "sgpr_granule")) - special);
  }
  const unsigned asked = numbers_of(function, "amdgpu-num-sgpr").first;
  return asked > special ? std::min(budget, asked - special) : budget;
}

}  // namespace remir::gcn
