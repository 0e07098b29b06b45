#include "engine/match/extern_analysis.h"

#include <map>

namespace remir {
namespace {

std::map<std::string_view, ExternFactory>& registry() {
  static std::map<std::string_view, ExternFactory> factories;
  return factories;
}

}  // namespace

ExternFactory find_extern(std::string_view name) {
  const auto found = registry().find(name);
  return found == registry().end() ? nullptr : found->second;
}

ExternRegistration::ExternRegistration(std::string_view name, ExternFactory factory) {
  registry()[name] = factory;
}

}  // namespace remir
