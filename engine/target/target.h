#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "engine/target/description.h"

namespace remir {

class Encoder;
class Machine;
class TargetHooks;
struct FeatureSwitches;

// A machine: its tables, and the little that tables cannot say.
struct Target {
  const Description& description;
  const TargetHooks& hooks;
  const Machine* machine = nullptr;  // null if its code cannot be run
  const Encoder* encoder = nullptr;

  std::string_view name() const { return description.name.view(); }
};

// The machine that one function is compiled for.
struct Subtarget {
  const Target* target = nullptr;  // null if unknown: the function can be read and printed, no more
  CpuMask cpus = 0;                // one CPU; all of them if none was named; none if it is not supported
  uint8_t mode = 0;
  std::string_view cpu_name;  // as it was asked for
  std::string_view triple;
  std::string_view features;
  // What `features` switches; null for nothing. Equal switches have one address, which a cache needs in its
  // key.
  const FeatureSwitches* switches = nullptr;

  const Description& description() const { return target->description; }
  bool is_supported() const { return target != nullptr && cpus != 0; }
  bool on_all(CpuMask mask) const { return (cpus & ~mask) == 0; }
  bool has_opcode(const OpcodeInfo& opcode) const {
    return switches == nullptr || opcode.features.empty() ? on_all(opcode.cpus) : on_all(cpus_with(opcode));
  }
  // Whether all of `cpus` have the feature that LLVM calls `name`, and whether any has it. Each is one hash
  // look-up. A feature that is left open, such as GCN's `xnack`, counts as on where the CPU supports it.
  bool has_feature(Name name) const;
  bool may_have_feature(Name name) const;
  // Of all the target's CPUs, under these switches.
  CpuMask cpus_with(FeatureId feature) const;
  CpuMask cpus_with(const OpcodeInfo& opcode) const;
  // The attribute of the mode or the CPU; null if the CPUs in `cpus` disagree on it.
  const Attribute* attribute(Name name) const;
  // Whether that attribute is other than 0 on all of `cpus`, and whether it may be on any.
  bool has(Name name) const;
  bool may_have(Name name) const;
  // Its least and its greatest number on them.
  std::pair<int64_t, int64_t> extremes(Name name) const;
  // The first of the operand's limits that the value breaks on one of them, or null.
  const OperandLimit* broken_limit(const OperandInfo& operand, int64_t value) const;
};

}  // namespace remir
