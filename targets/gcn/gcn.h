#pragma once

#include "engine/target/target.h"

namespace remir::gcn {

const Target& target();

}  // namespace remir::gcn
