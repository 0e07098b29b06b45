#pragma once

#include "engine/target/target.h"

namespace remir::hexagon {

const Target& target();
// In the folder `meanings`.
const Machine& machine();

}  // namespace remir::hexagon
