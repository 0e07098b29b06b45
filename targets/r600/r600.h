#pragma once

#include "engine/target/target.h"

namespace remir::r600 {

const Target& target();

}  // namespace remir::r600
