#pragma once

#include <cstdint>

#include "dsl/prove/symbolic/obligation.h"
#include "dsl/prove/symbolic/prover.h"

namespace remir::prove {

enum class Inputs : uint8_t {
  kConstants,  // with the counterexample's values
  kRegisters,  // live-ins, but for those that the rule wants constant
};

// Throws PathEnds and Undecided.
Witness witness_of(Scene& scene, const Obligation& obligation, const Assignment& values, Inputs inputs);

}  // namespace remir::prove
