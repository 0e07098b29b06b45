#include "targets/generic/generic.h"

#include "engine/mir/target_hooks.h"
#include "targets/generic/tables.h"

namespace remir::generic {

const Target& target() {
  static const TargetHooks hooks;
  static const Target instance{description(), hooks};
  return instance;
}

}  // namespace remir::generic
