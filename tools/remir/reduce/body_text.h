#pragma once

#include "tools/remir/reduce/body.h"
#include "tools/remir/reduce/edits.h"

namespace remir::reduce {

// Adds the edits that give the function this body, and take out of its header what that makes untrue. It adds
// none if the body needs a jump and the function has none to copy, or the header names a block that is gone.
void write_body(const Body& body, Edits& edits);

}  // namespace remir::reduce
