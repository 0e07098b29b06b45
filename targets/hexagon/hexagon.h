#pragma once

#include "engine/target/target.h"

namespace remir::hexagon {

const Target& target();

}  // namespace remir::hexagon
