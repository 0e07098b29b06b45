#include "engine/rewrite/pass.h"

#include <algorithm>

namespace remir {
namespace {

std::vector<const Pass*>& registry() {
  static std::vector<const Pass*> passes;
  return passes;
}

}  // namespace

PassRegistration::PassRegistration(const Pass& pass) { registry().push_back(&pass); }

std::vector<const Pass*> registered_passes() {
  std::vector<const Pass*> passes = registry();
  std::ranges::sort(passes, {}, &Pass::name);
  return passes;
}

const Pass* find_pass(std::string_view name) {
  const auto found = std::ranges::find(registry(), name, &Pass::name);
  return found == registry().end() ? nullptr : *found;
}

}  // namespace remir
