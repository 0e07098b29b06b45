#pragma once

#include "tools/remir/reduce/body.h"

// What makes a body valid again once lines have been dropped.
namespace remir::reduce {

// A value that a dropped line defined becomes an input, and one that it read becomes an output: an operand of
// the return. So what is left computes with defined values, and its results can still be seen.
void mend_virtual_registers(Body& body);
// The same for physical registers, whose inputs are live-ins.
void mend_physical_registers(Body& body);

}  // namespace remir::reduce
