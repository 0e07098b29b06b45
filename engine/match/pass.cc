#include "engine/match/pass.h"

#include <algorithm>

namespace remir {
namespace {

std::vector<const Pass*>& all_passes() {
  static std::vector<const Pass*> passes;
  return passes;
}

}  // namespace

PassRegistration::PassRegistration(const Pass& pass) { all_passes().push_back(&pass); }

std::vector<const Pass*> registered_passes() {
  std::vector<const Pass*> passes = all_passes();
  std::ranges::sort(passes, {}, &Pass::name);
  return passes;
}

const Pass* find_pass(std::string_view name) {
  const auto found = std::ranges::find(all_passes(), name, &Pass::name);
  return found == all_passes().end() ? nullptr : *found;
}

}  // namespace remir
