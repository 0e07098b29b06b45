#pragma once

#include <string_view>
#include <vector>

#include "engine/mir/function_state.h"

// The lists `registers:`, `stack:` and `fixedStack:`: read when they are needed, and kept true.
namespace remir {

// The class or bank of this name, without a type.
RegisterKind kind_named(Function& function, std::string_view name);

// Notes, once, which registers and numbers `registers:` lists.
void read_declarations(const Function& function);
// Gives their classes to registers that have none. A body mostly spells them all, and this is not needed.
void read_declared_classes(Function& function);
std::vector<StackObject> read_stack(Function::State& state);

// Edits `header`, a copy of the function's, to agree with its registers and stack objects.
void update_declarations(const Function& function, Header& header);

}  // namespace remir
