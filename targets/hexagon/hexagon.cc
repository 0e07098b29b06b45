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

  // Those that the ABI leaves to the callee.
  bool is_scratch(const Function& /*function*/, PhysRegId reg) const override {
    for (const char* name : {"d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "r28", "p0", "p1", "p2", "p3"}) {
      if (description().covers(description().find_register(name).value_or(0), reg)) return true;
    }
    return false;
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
