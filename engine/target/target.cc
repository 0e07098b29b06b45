#include "engine/target/target.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/target/features.h"

namespace remir {
namespace {

const Attribute kOff{.number = 0, .feature = kNoFeature};
const Attribute kOn{.number = 1, .feature = kNoFeature};

// Calls `holds` with the attribute of the mode, or else with each value that the CPUs have, until it says no.
template <class Predicate>
bool holds_everywhere(const Subtarget& subtarget, Name name, Predicate holds) {
  if (!subtarget.is_supported()) return false;
  const Description& description = subtarget.description();
  if (const Attribute* of_mode = find_attribute(description.modes[subtarget.mode].attributes, name)) {
    return holds(*of_mode);
  }
  for (CpuMask rest = subtarget.cpus; rest != 0;) {
    const size_t cpu = std::countr_zero(rest);
    if (cpu >= description.cpus.size()) break;
    const Attribute* attribute = description.find_cpu_attribute(cpu, name);
    if (attribute == nullptr) return false;
    CpuMask alike = attribute->cpus;
    if (attribute->feature != kNoFeature && subtarget.switches != nullptr) {
      const CpuMask with = subtarget.cpus_with(attribute->feature);
      attribute = (with >> cpu & 1) != 0 ? &kOn : &kOff;
      alike &= attribute == &kOn ? with : ~with;
    }
    if (!holds(*attribute)) return false;
    rest &= ~alike;
  }
  return true;
}

bool is_set(const Attribute& attribute) { return attribute.number != 0 || !attribute.word.empty(); }

}  // namespace

CpuMask Subtarget::cpus_with(FeatureId feature) const {
  if (feature == kNoFeature) return 0;
  const FeatureInfo& info = description().features[feature];
  if (info.modes != 0) return (info.modes >> mode & 1) != 0 ? ~CpuMask{0} : 0;
  const Switch asked = switches != nullptr ? switches->by_feature[feature] : Switch::kUntouched;
  if (asked == Switch::kOff) return 0;
  if (info.support != kNoFeature) return cpus_with(info.support);
  return asked == Switch::kOn ? ~CpuMask{0} : info.cpus;
}

CpuMask Subtarget::cpus_with(const OpcodeInfo& opcode) const {
  CpuMask mask = opcode.cpus | opcode.cpus_but_for_features;
  for (const FeatureId feature : opcode.features) mask &= cpus_with(feature);
  return mask;
}

bool Subtarget::has_feature(Name name) const {
  return is_supported() && on_all(cpus_with(description().find_feature(name)));
}

bool Subtarget::may_have_feature(Name name) const {
  return is_supported() && (cpus & cpus_with(description().find_feature(name))) != 0;
}

const Attribute* Subtarget::attribute(Name name) const {
  const Attribute* first = nullptr;
  const bool agree = holds_everywhere(*this, name, [&](const Attribute& attribute) {
    if (first == nullptr) first = &attribute;
    return attribute.number == first->number && attribute.word.id == first->word.id;
  });
  return agree ? first : nullptr;
}

bool Subtarget::has(Name name) const { return holds_everywhere(*this, name, is_set); }

bool Subtarget::may_have(Name name) const {
  return !holds_everywhere(*this, name, [](const Attribute& attribute) { return !is_set(attribute); });
}

std::pair<int64_t, int64_t> Subtarget::extremes(Name name) const {
  std::pair<int64_t, int64_t> found{INT64_MAX, INT64_MIN};
  const bool exists = holds_everywhere(*this, name, [&](const Attribute& attribute) {
    found = {std::min(found.first, attribute.number), std::max(found.second, attribute.number)};
    return true;
  });
  return exists ? found : decltype(found){};
}

const OperandLimit* Subtarget::broken_limit(const OperandInfo& operand, int64_t value) const {
  const auto holds = [&](const ValueRange& range) { return range.holds(value); };
  for (const OperandLimit& limit : operand.limits) {
    if ((limit.cpus & cpus) == 0 || std::ranges::any_of(limit.ranges, holds)) continue;
    if (limit.condition.empty() || (limit.wanted ? may_have(limit.condition) : !has(limit.condition)))
      return &limit;
  }
  return nullptr;
}

}  // namespace remir
