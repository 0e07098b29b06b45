#pragma once

#include <optional>
#include <string>

#include "dsl/prove/symbolic/calls.h"

// The calls that have no twin, and that a quoted meaning of the target may stand for. See docs/proving.md.
namespace remir::prove {

// Empty if the target says nothing of this call.
std::optional<Term> call_by_convention(Scene& scene, BuiltinId id, Arguments arguments);

// Whether the target lets a rewrite of the root destroy what the register holds.
bool may_clobber(Scene& scene, PhysRegId reg);

}  // namespace remir::prove
