#pragma once

#include "engine/target/target.h"

namespace remir::x86 {

const Target& target();

}  // namespace remir::x86
