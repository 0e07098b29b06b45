#include "engine/target/features.h"

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "engine/base/text.h"

namespace remir {

std::vector<FeatureFlag> feature_flags(std::string_view list) {
  std::vector<FeatureFlag> flags;
  while (!list.empty()) {
    const std::string_view flag = trim(take_until(list, ','));
    if (flag.empty()) continue;
    const bool is_off = flag[0] == '-';
    flags.push_back({flag.substr(is_off || flag[0] == '+' ? 1 : 0), is_off ? Switch::kOff : Switch::kOn});
  }
  return flags;
}

const FeatureSwitches* switches_of(const Description& description, std::string_view list) {
  const Table<FeatureInfo>& features = description.features;
  std::vector<Switch> by_feature;
  for (const auto& [name, asked] : feature_flags(list)) {
    const FeatureId feature = description.find_feature(name);
    if (feature == kNoFeature) continue;
    by_feature.resize(features.size());
    by_feature[feature] = asked;
    if (asked == Switch::kOn) {
      for (const FeatureId implied : features[feature].implies) by_feature[implied] = asked;
      continue;
    }
    for (size_t other = 0; other < features.size(); ++other) {
      if (std::ranges::count(features[other].implies, feature) != 0) by_feature[other] = asked;
    }
  }
  if (by_feature.empty()) return nullptr;
  static std::mutex mutex;
  static auto& known = *new std::set<FeatureSwitches>;
  const std::scoped_lock lock(mutex);
  return &*known.insert({std::move(by_feature)}).first;
}

}  // namespace remir
