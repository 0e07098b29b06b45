#include "engine/emulate/machine.h"

#include <string_view>
#include <vector>

#include "targets/generic/meanings/files.h"

namespace remir::hexagon {

std::vector<MeaningFile> meaning_files();

namespace {

class HexagonMachine final : public Machine {
 public:
  std::string_view target() const override { return "hexagon"; }
  std::vector<MeaningFile> meaning_files() const override {
    return generic::meaning_files_and(hexagon::meaning_files());
  }

  bool is_callee_saved(const Function& function, PhysRegId reg) const override {
    const RegisterInfo& info = function.description().registers[reg];
    return info.name.view().starts_with('r') && info.encoding >= 16 && info.encoding <= 27;
  }
};

const HexagonMachine kMachine;
const MachineRegistration kRegistration(kMachine);

}  // namespace
}  // namespace remir::hexagon
