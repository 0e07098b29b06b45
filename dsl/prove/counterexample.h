#pragma once

#include <string>

#include "dsl/prove/obligation.h"

namespace remir::prove {

// The values in the rule's own names, a line for each.
std::string describe_values(Scene& scene, const Obligation& obligation, const Assignment& values);

// A test that the matched instructions, with those values, stay unchanged.
std::string as_test(Scene& scene, const Assignment& values);

}  // namespace remir::prove
