#include "targets/targets.h"

#include <array>

#include "targets/gcn/gcn.h"
#include "targets/generic/generic.h"

namespace remir {

std::span<const Target* const> all_targets() {
  static const std::array targets = {
      &gcn::target(),
      &generic::target(),
  };
  return targets;
}

}  // namespace remir
