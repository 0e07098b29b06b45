#pragma once

#include "engine/target/target.h"

namespace remir::x86 {

const Target& target();
// In the folder `meanings`.
const Machine& machine();

}  // namespace remir::x86
