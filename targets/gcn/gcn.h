#pragma once

#include "engine/target/target.h"

namespace remir::gcn {

const Target& target();
// In the folder `mc`.
const Encoder& encoder();
// In the folder `meanings`.
const Machine& machine();

}  // namespace remir::gcn
