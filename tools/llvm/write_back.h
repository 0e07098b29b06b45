#pragma once

#include "engine/mir/function.h"
#include "tools/llvm/function_text.h"
#include "tools/llvm/instr_builder.h"

namespace remir::plugin {

// Makes the changes of `model`, which was read from `text`, in LLVM's function. An instruction that is as it
// was read stays the same object. Throws InputError, before any instruction is touched.
void write_back(const Function& model, FunctionText& text, KnownNames& names);

}  // namespace remir::plugin
