#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/program.h"

namespace remir::lint {

struct UnrealOpcode {
  std::string_view source;
  std::string like;  // one of its forms, with `*` for what depends on the input
};

// The computed opcodes that no input makes real in any member of a family.
std::vector<UnrealOpcode> unreal_opcodes(std::span<const Rule* const> members,
                                         const Description& description);

}  // namespace remir::lint
