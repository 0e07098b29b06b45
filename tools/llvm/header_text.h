#pragma once

#include <llvm/CodeGen/MachineFunction.h>

namespace remir::plugin {

// A `.mir` file up to the function's `body:`, with as much of the IR and the YAML as rules can ask for.
void write_header(const llvm::MachineFunction& function, llvm::raw_ostream& out);

// As that file spells it.
std::string name_of(const llvm::Function& function);

}  // namespace remir::plugin
