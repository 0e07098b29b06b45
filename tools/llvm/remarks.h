#pragma once

#include <vector>

#include "dsl/authoring/explain/explanation.h"
#include "tools/llvm/function_text.h"

namespace remir::plugin {

bool wants_remarks(const llvm::LLVMContext& context);

// One for each of the first `rewrites` rewrites, and for each near miss. Call it before the function changes.
void emit_remarks(const std::vector<Finding>& findings, uint64_t rewrites, const FunctionText& text);

}  // namespace remir::plugin
