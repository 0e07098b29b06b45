#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineMemOperand.h>

#include "engine/mir/instr.h"
#include "tools/llvm/numbering.h"

namespace remir::plugin {

// Memory operands as MIR, and back. IR values and metadata have numbers of its own.
class MemoryTexts {
 public:
  explicit MemoryTexts(llvm::MachineFunction& function) : function_(function) {}

  // Without the brackets.
  std::string text_of(llvm::MachineMemOperand& access);
  // LLVM's own, unless a rule has sliced, merged or made it. Throws InputError.
  llvm::MachineMemOperand* operand_of(const MemOperand& access);

 private:
  std::string pointer_text(const llvm::MachinePointerInfo& pointer);
  llvm::MachinePointerInfo pointer_named(llvm::StringRef name) const;
  llvm::MachineMemOperand* build(const MemOperand& access) const;

  llvm::MachineFunction& function_;
  llvm::StringMap<llvm::MachineMemOperand*> operands_;
  Numbering<decltype(llvm::MachinePointerInfo::V)> pointers_;
  Numbering<const llvm::MDNode*> metadata_;
};

// `%stack.1` or `%fixed-stack.0`.
std::string stack_object_text(const llvm::MachineFrameInfo& frame, int index);

}  // namespace remir::plugin
