#pragma once

#include <string>

#include "dsl/prove/symbolic/obligation.h"

namespace remir::prove {

// The values in the rule's own names, a line for each.
std::string describe_values(Scene& scene, const Obligation& obligation, const Assignment& values);

// The low bits of a value that no instruction of the scene computes.
Value input_of(Scene& scene, Datum& datum, const Assignment& values, unsigned most = 128);

}  // namespace remir::prove
