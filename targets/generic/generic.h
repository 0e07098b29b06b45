#pragma once

#include "engine/target/target.h"

namespace remir::generic {

const Target& target();

}  // namespace remir::generic
