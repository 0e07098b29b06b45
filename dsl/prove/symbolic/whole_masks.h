#pragma once

#include <span>
#include <unordered_map>

#include "dsl/prove/symbolic/memory.h"
#include "dsl/prove/symbolic/scene.h"

// A proof follows one lane, and the others' bits of a computed mask are unknown to it. But that lane is any
// active one, so what holds of its bits holds of theirs.
namespace remir::prove {

// Whether one of `terms` depends on those unknown bits.
bool sees_other_lanes(const Scene& scene, std::span<const Term> terms);

// For each written mask that has the bits of an earlier one in every lane, that one.
std::unordered_map<Term, Term> equal_masks(Scene& scene, const Oracle& oracle);

// Assumes that no active lane has a combination of bits in the scene's masks that this lane cannot have.
// A mask that depends on one of `choices` is left out.
void relate_masks(Scene& scene, const Oracle& oracle, std::span<const Term> choices);

// Gives the unknown bits the values that they have if the lanes differ in nothing but their numbers.
void fill_other_lanes(Scene& scene, Assignment& values);

}  // namespace remir::prove
