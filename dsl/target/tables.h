#pragma once

#include <string>

#include "dsl/target/model.h"

namespace remir::describe {

// The bytes of a Description, with all that it refers to after it. They are valid at any aligned address.
std::string lay_out_tables(const TargetModel& model);

}  // namespace remir::describe
