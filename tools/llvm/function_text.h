#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/CodeGen/MachineFunction.h>

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/source_file.h"
#include "tools/llvm/memory_texts.h"
#include "tools/llvm/numbering.h"

namespace remir::plugin {

// A function as a `.mir` file, and the way back from each part of that text to what LLVM holds. LLVM's own
// printer gives no such way, and walks the whole module for each function.
class FunctionText {
 public:
  explicit FunctionText(llvm::MachineFunction& function);

  const SourceFile& file() const { return *file_; }
  // Null if the view, or the line, is of no instruction.
  llvm::MachineInstr* instr_at(std::string_view source) const;
  llvm::MachineInstr* instr_in_line(uint64_t line) const;
  // One that remir keeps as text, without offset and target flags; null if the function had none such.
  const llvm::MachineOperand* operand_spelled(std::string_view text) const;
  // No virtual register of the text has this number or a greater one.
  unsigned end_of_registers() const { return end_of_registers_; }

  llvm::MachineFunction& function;
  MemoryTexts memory;

 private:
  void write_block(llvm::MachineBasicBlock& block);
  void write_instr(llvm::MachineInstr& instr);
  void write_annotations(const llvm::MachineInstr& instr, llvm::ListSeparator& comma);
  void write_operand(const llvm::MachineInstr& instr, unsigned index, bool has_complex_ties);
  void write_register(const llvm::MachineOperand& operand, bool is_result);
  void write_lower(llvm::StringRef name);
  std::string spelling_of(const llvm::MachineOperand& operand);

  const llvm::TargetRegisterInfo& registers_;
  const llvm::TargetInstrInfo& opcodes_;
  llvm::SmallString<0> text_;
  llvm::raw_svector_ostream out_{text_};
  std::unique_ptr<SourceFile> file_;
  std::vector<std::pair<size_t, llvm::MachineInstr*>> instrs_;  // by where their lines start
  llvm::StringMap<llvm::MachineOperand> operands_;
  Numbering<const void*> things_;
  unsigned end_of_registers_ = 0;
};

}  // namespace remir::plugin
