#include "targets/gcn/attributes.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace remir::gcn {
namespace {

int64_t extreme_of(const Subtarget& subtarget, std::string_view attribute, int sign) {
  const Table<CpuInfo>& cpus = subtarget.description().cpus;
  std::optional<int64_t> extreme;
  for (CpuMask left = subtarget.cpus; left != 0; left &= left - 1) {
    const int cpu = std::countr_zero(left);
    const int64_t value = sign * find_attribute(cpus[cpu].attributes, attribute)->number;
    extreme = std::max(extreme.value_or(value), value);
  }
  return sign * extreme.value_or(0);
}

}  // namespace

std::string_view word_of(const OpcodeInfo& opcode, std::string_view attribute) {
  const Attribute* found = find_attribute(opcode.attributes, attribute);
  return found != nullptr ? found->word.view() : std::string_view();
}

int64_t number_of(const OpcodeInfo& opcode, std::string_view attribute) {
  const Attribute* found = find_attribute(opcode.attributes, attribute);
  return found != nullptr ? found->number : 0;
}

int64_t least_of(const Subtarget& subtarget, std::string_view attribute) {
  return extreme_of(subtarget, attribute, -1);
}

int64_t greatest_of(const Subtarget& subtarget, std::string_view attribute) {
  return extreme_of(subtarget, attribute, 1);
}

}  // namespace remir::gcn
