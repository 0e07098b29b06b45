#include "targets/gcn/gcn.h"

#include "targets/gcn/hooks.h"
#include "targets/gcn/tables.h"

namespace remir::gcn {

const Target& target() {
  static const Hooks hooks;
  static const Target instance{description(), hooks};
  return instance;
}

}  // namespace remir::gcn
