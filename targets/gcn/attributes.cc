#include "targets/gcn/attributes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace remir::gcn {
namespace {

int64_t extreme_of(const Subtarget& subtarget, Name attribute, int sign) {
  const Table<CpuInfo>& cpus = subtarget.description().cpus;
  std::optional<int64_t> extreme;
  for (CpuMask left = subtarget.cpus; left != 0; left &= left - 1) {
    const int cpu = std::countr_zero(left);
    const int64_t value = sign * find_attribute(cpus[cpu].attributes, attribute)->number;
    extreme = std::max(extreme.value_or(value), value);
  }
  return sign * extreme.value_or(0);
}

Traits look_up_traits(const OpcodeInfo& opcode) {
  const std::string_view constants = word_of(opcode, "constants");
  return {.constants = constants == "any"                ? Traits::kAny
                       : constants == "inline"           ? Traits::kInline
                       : constants == "vop3_literal"     ? Traits::kVop3Literal
                       : constants == "unsigned_literal" ? Traits::kUnsignedLiteral
                                                         : Traits::kLiteral,
          .constant_bus_limit = static_cast<uint8_t>(number_of(opcode, "constant_bus_limit")),
          .is_valu = word_of(opcode, "unit") == "valu",
          .is_sdwa = word_of(opcode, "encoding") == "sdwa",
          .is_dpp = opcode.operand_index("dpp_ctrl") >= 0,
          .is_vop3 = word_of(opcode, "encoding") == "vop3",
          .mixes_precision = number_of(opcode, "mixes_precision") != 0,
          .scales_a_source = number_of(opcode, "scales_a_source") != 0,
          .is_pinned = number_of(opcode, "pinned") != 0,
          .is_conditional = number_of(opcode, "conditional") != 0};
}

}  // namespace

Traits traits_of(const OpcodeInfo& opcode) {
  struct Entry {
    const OpcodeInfo* opcode;
    Traits traits;
  };
  thread_local std::array<Entry, 512> cache;
  Entry& entry = cache[opcode.id % cache.size()];
  if (entry.opcode != &opcode) entry = {&opcode, look_up_traits(opcode)};
  return entry.traits;
}

SourceLimits source_limits_of(const Subtarget& subtarget) {
  thread_local CpuMask cpus = 0;
  thread_local uint8_t mode = 0;
  thread_local const FeatureSwitches* switches = nullptr;
  thread_local SourceLimits limits{};
  if (cpus != subtarget.cpus || mode != subtarget.mode || switches != subtarget.switches) {
    switches = subtarget.switches;
    cpus = subtarget.cpus;
    mode = subtarget.mode;
    limits = {least_of(subtarget, "constant_bus_limit"), subtarget.has("has_inv2pi"),
              subtarget.has("has_vop3_literal"), subtarget.has("has_sdwa_scalar")};
  }
  return limits;
}

std::string_view word_of(const OpcodeInfo& opcode, Name attribute) {
  const Attribute* found = find_attribute(opcode.attributes, attribute);
  return found != nullptr ? found->word.view() : std::string_view();
}

int64_t number_of(const OpcodeInfo& opcode, Name attribute) {
  const Attribute* found = find_attribute(opcode.attributes, attribute);
  return found != nullptr ? found->number : 0;
}

int64_t least_of(const Subtarget& subtarget, Name attribute) { return extreme_of(subtarget, attribute, -1); }

int64_t greatest_of(const Subtarget& subtarget, Name attribute) {
  return extreme_of(subtarget, attribute, 1);
}

}  // namespace remir::gcn
