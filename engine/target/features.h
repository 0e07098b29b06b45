#pragma once

#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/target/description.h"

// Lists of features, as in `-mattr=+a,-b`.
namespace remir {

enum class Switch : uint8_t { kUntouched, kOn, kOff };

struct FeatureFlag {
  std::string_view name;
  Switch asked;
};

// A name without a sign is switched on.
std::vector<FeatureFlag> feature_flags(std::string_view list);

struct FeatureSwitches {
  std::vector<Switch> by_feature;

  auto operator<=>(const FeatureSwitches&) const = default;
};

// As in LLVM, a later flag wins, `+a` switches on what `a` implies, and `-a` switches off what implies `a`.
// Unknown names, which another release may have written, do nothing. Null if nothing is switched; else it
// lasts as long as the program.
const FeatureSwitches* switches_of(const Description& description, std::string_view list);

}  // namespace remir
