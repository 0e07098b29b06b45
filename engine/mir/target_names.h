#pragma once

#include <string>
#include <string_view>

#include "engine/target/target.h"

// The ways in which LLVM spells a triple, a CPU and its features.
namespace remir {

// A CPU's name, perhaps with features, as in `gfx906:sramecc+:xnack-`.
struct TargetId {
  explicit TargetId(std::string_view text);

  std::string_view cpu;
  std::string features;  // as `-mattr` spells them
};

std::string_view architecture_of(std::string_view triple);
// The CPU that the triple's first part names, as `amdgpu9.00` does; null if it names none.
const CpuInfo* cpu_of_architecture(const Description& description, std::string_view triple);
// The target id after the four parts of a triple, as in `amdgcn-amd-amdhsa--gfx906:xnack-`; or nothing.
std::string_view id_in(std::string_view triple);
// As LLVM 22 takes it: with no CPU in its first part and no target id. `target` may be null.
std::string plain_triple(std::string_view triple, const Target* target);

// Two lists of features as one.
std::string joined(std::string_view first, std::string_view second);
// The list without those that the target lacks. `target` may be null.
std::string known_features(const Target* target, std::string_view list);

}  // namespace remir
