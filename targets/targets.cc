#include "targets/targets.h"

#include <array>

#include "targets/gcn/gcn.h"
#include "targets/generic/generic.h"
#include "targets/hexagon/hexagon.h"
#include "targets/r600/r600.h"
#include "targets/x86/x86.h"

namespace remir {

std::span<const Target* const> all_targets() {
  static const std::array targets = {
      &gcn::target(), &r600::target(), &x86::target(), &hexagon::target(), &generic::target(),
  };
  return targets;
}

}  // namespace remir
