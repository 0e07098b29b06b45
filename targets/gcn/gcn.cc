#include "targets/gcn/gcn.h"

#include "engine/mir/target_hooks.h"
#include "targets/gcn/tables.h"

namespace remir::gcn {

const Target& target() {
  static const TargetHooks hooks;
  static const Target instance{description(), hooks};
  return instance;
}

}  // namespace remir::gcn
