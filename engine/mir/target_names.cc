#include "engine/mir/target_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/target/features.h"

namespace remir {

TargetId::TargetId(std::string_view text) : cpu(take_until(text, ':')) {
  while (!text.empty()) {
    const std::string_view setting = take_until(text, ':');
    const bool has_sign = setting.ends_with('+') || setting.ends_with('-');
    features =
        joined(features, has_sign ? fmt::format("{}{}", setting.back(), setting.substr(0, setting.size() - 1))
                                  : std::string(setting));
  }
}

std::string_view architecture_of(std::string_view triple) {
  return triple.starts_with("x86-64") ? "x86_64" : take_until(triple, '-');
}

const CpuInfo* cpu_of_architecture(const Description& description, std::string_view triple) {
  const std::string_view architecture = architecture_of(triple);
  const auto* found = std::ranges::find_if(description.cpus, [&](const CpuInfo& cpu) {
    return !architecture.empty() && cpu.architecture == architecture;
  });
  return found != description.cpus.end() ? found : nullptr;
}

std::string_view id_in(std::string_view triple) {
  if (triple.starts_with("x86-64")) return {};
  for (int part = 0; part < 4; ++part) take_until(triple, '-');
  // A fifth part may also be an object format, whose name has no digit.
  return std::ranges::any_of(triple, is_digit) ? triple : "";
}

std::string plain_triple(std::string_view triple, const Target* target) {
  if (target == nullptr || triple.empty()) return std::string(triple);
  if (const std::string_view id = id_in(triple); !id.empty()) triple.remove_suffix(id.size() + 1);
  const Description& description = target->description;
  // Only a target whose triples can name a CPU has other names for one and the same architecture.
  if (description.cpus[0].architecture.empty()) return std::string(triple);
  return fmt::format("{}{}", description.architectures[0].view(),
                     triple.substr(architecture_of(triple).size()));
}

std::string joined(std::string_view first, std::string_view second) {
  return fmt::format("{}{}{}", first, first.empty() || second.empty() ? "" : ",", second);
}

std::string known_features(const Target* target, std::string_view list) {
  std::string known;
  for (const auto& [name, asked] : feature_flags(list)) {
    if (target == nullptr || target->description.find_feature(name) != kNoFeature)
      known = joined(known, fmt::format("{}{}", asked == Switch::kOn ? '+' : '-', name));
  }
  return known;
}

}  // namespace remir
