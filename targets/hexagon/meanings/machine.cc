#include "engine/emulate/machine.h"

#include <vector>

#include "targets/generic/meanings/files.h"
#include "targets/hexagon/hexagon.h"

namespace remir::hexagon {

std::vector<MeaningFile> meaning_files();

namespace {

class HexagonMachine final : public Machine {
 public:
  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(hexagon::meaning_files());
  }

  bool is_callee_saved(const Function& function, PhysRegId reg) const override {
    const RegisterInfo& info = function.description().registers[reg];
    return info.name.view().starts_with('r') && info.encoding >= 16 && info.encoding <= 27;
  }
};

}  // namespace

const Machine& machine() {
  static const HexagonMachine instance;
  return instance;
}

}  // namespace remir::hexagon
