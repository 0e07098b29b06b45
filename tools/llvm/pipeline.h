#pragma once

#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>

namespace remir::plugin {

// Has LLVM run remir at the places that the options name, once it builds its pipeline.
void join_pipeline(llvm::legacy::PassManagerBase& manager, llvm::TargetPassConfig& config);

}  // namespace remir::plugin
