#include "targets/hexagon/hexagon.h"

#include "engine/mir/target_hooks.h"
#include "targets/hexagon/tables.h"

namespace remir::hexagon {
namespace {

class Hooks final : public TargetHooks {
 public:
  bool writes_conditionally(const Instr& instr) const override {
    return instr.info != nullptr && find_attribute(instr.info->attributes, "predicated") != nullptr;
  }

  unsigned pointer_bits(const Subtarget& /*subtarget*/, unsigned /*address_space*/) const override {
    return 32;
  }
};

}  // namespace

const Target& target() {
  static const Hooks hooks;
  static const Target instance{description(), hooks};
  return instance;
}

}  // namespace remir::hexagon
