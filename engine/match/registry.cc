#include "engine/match/registry.h"

#include <fmt/core.h>

namespace remir {

void Registry::add_extern(std::string_view name, ExternFactory factory) {
  if (!externs.emplace(name, factory).second)
    throw InputError(fmt::format("two analyses in this program supply the extern '{}'", name));
}

const Pass* Registry::find_pass(std::string_view name) const {
  const auto found = passes.find(name);
  return found == passes.end() ? nullptr : &found->second;
}

const Pass& Registry::pass(std::string_view name) const {
  if (const Pass* found = find_pass(name)) return *found;
  const std::string hint = did_you_mean(name, pass_names());
  throw InputError(fmt::format("no pass '{}'{}", name, hint.empty() ? "; 'remir list' shows them" : hint));
}

std::vector<std::string_view> Registry::pass_names() const {
  std::vector<std::string_view> names;
  names.reserve(passes.size());
  for (const auto& [name, pass] : passes) names.push_back(name);
  return names;
}

}  // namespace remir
