#include "targets/gcn/cost/occupancy.h"

#include <algorithm>
#include <array>

#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

int64_t divided_up(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }

// Groups are placed whole on a compute unit, or on a pair of them, which has so much LDS and so many
// barriers.
int64_t waves_by_groups(const Subtarget& subtarget, const Launch& launch) {
  const bool can_pair = subtarget.has("pairs_compute_units"),
             is_pair = can_pair && !subtarget.has_feature("cumode");
  const bool is_half = can_pair && !is_pair && !subtarget.has_feature("gfx1250-insts");
  const int64_t simds = is_half ? 2 : 4, barriers = is_pair ? 32 : 16;
  const int64_t slots = simds * least_of(subtarget, "waves_per_simd"),
                lanes = least_of(subtarget, "wave_size");
  const int64_t by_lds =
      least_of(subtarget, "lds_bytes") * (is_pair ? 2 : 1) / std::max<int64_t>(launch.lds_bytes, 1);
  const auto groups_of = [&](int64_t waves) {
    return std::min({slots / waves, waves == 1 ? slots : barriers, by_lds});
  };
  const int64_t least = divided_up(launch.smallest_group, lanes),
                most = divided_up(launch.largest_group, lanes);
  const int64_t small_groups = groups_of(least), of_large = groups_of(most) * most;
  if (of_large >= small_groups * least) return divided_up(of_large, simds);
  // As many groups may each be larger, while the slots last.
  return divided_up(small_groups * std::min(most, slots / small_groups), simds);
}

int64_t waves_by_vgprs(const Subtarget& subtarget, const Cost& cost) {
  constexpr int64_t kAgprAlignment = 4;
  const int64_t scale = 64 / least_of(subtarget, "wave_size"),
                granule = least_of(subtarget, "vgpr_granule") * scale;
  const int64_t count = subtarget.has("shares_vgprs_with_agprs") && cost.agprs != 0
                            ? (divided_up(cost.vgprs, kAgprAlignment) * kAgprAlignment) + cost.agprs
                            : std::max({cost.vgprs, cost.agprs, int64_t{1}});
  return least_of(subtarget, "vgprs_per_simd") * scale / (divided_up(count, granule) * granule);
}

int64_t waves_by_sgprs(const Subtarget& subtarget, int64_t count) {
  constexpr int64_t kMostWaves = 10;
  // Past each of these a wave is lost.
  constexpr std::array<int64_t, 5> kBeforeGfx8{48, 56, 64, 72, 80};
  constexpr std::array<int64_t, 5> kFromGfx8{80, 88, 100, INT64_MAX, INT64_MAX};
  if (!subtarget.has("shares_sgprs")) return INT64_MAX;
  const auto& steps = least_of(subtarget, "generation") < 8 ? kBeforeGfx8 : kFromGfx8;
  return kMostWaves - std::ranges::count_if(steps, [&](int64_t step) { return count > step; });
}

}  // namespace

int64_t occupancy_of(const Subtarget& subtarget, const Cost& registers, const Launch& launch) {
  const int64_t waves =
      std::min({least_of(subtarget, "waves_per_simd"), waves_by_groups(subtarget, launch),
                waves_by_vgprs(subtarget, registers), waves_by_sgprs(subtarget, registers.sgprs),
                launch.most_waves == 0 ? INT64_MAX : launch.most_waves});
  return std::max<int64_t>(waves, 1);
}

}  // namespace remir::gcn
