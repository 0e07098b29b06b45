#include "engine/emulate/machine.h"

#include <algorithm>

namespace remir {
namespace {

std::vector<const Machine*>& machines() {
  static std::vector<const Machine*> registered;
  return registered;
}

}  // namespace

MachineRegistration::MachineRegistration(const Machine& machine) { machines().push_back(&machine); }

const Machine* find_machine(std::string_view target) {
  const auto found = std::ranges::find(machines(), target, &Machine::target);
  return found == machines().end() ? nullptr : *found;
}

}  // namespace remir
