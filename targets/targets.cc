#include "targets/targets.h"

#include <array>

#include "targets/gcn/gcn.h"
#include "targets/generic/generic.h"
#include "targets/hexagon/hexagon.h"
#include "targets/r600/r600.h"
#include "targets/x86/x86.h"

namespace remir {

std::span<const Target* const> all_targets() {
  static const std::array<Target, 5> whole{{
      {gcn::target().description, gcn::target().hooks, &gcn::machine(), &gcn::encoder()},
      {r600::target().description, r600::target().hooks, &r600::machine(), &r600::encoder()},
      {x86::target().description, x86::target().hooks, &x86::machine()},
      {hexagon::target().description, hexagon::target().hooks, &hexagon::machine()},
      generic::target(),
  }};
  static const std::array targets = {&whole[0], &whole[1], &whole[2], &whole[3], &whole[4]};
  return targets;
}

}  // namespace remir
