#include "tools/llvm/remarks.h"

#include <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>
#include <llvm/IR/DiagnosticHandler.h>

namespace remir::plugin {
namespace {

constexpr const char* kRemarker = "remir";

using Part = llvm::DiagnosticInfoOptimizationBase::Argument;

llvm::MachineOptimizationRemark remark_of_rewrite(const Finding& finding, const llvm::MachineInstr& root) {
  llvm::MachineOptimizationRemark remark(kRemarker, finding.rule, root.getDebugLoc(), root.getParent());
  remark << Part("Rule", llvm::StringRef(finding.rule)) << " fired";
  for (const std::string& line : finding.before) remark << "\n    - " << Part("Before", line);
  for (const std::string& line : finding.after) remark << "\n    + " << Part("After", line);
  return remark;
}

llvm::MachineOptimizationRemarkMissed remark_of_miss(const Finding& finding, const Miss& miss,
                                                     const llvm::MachineInstr& root) {
  llvm::MachineOptimizationRemarkMissed remark(kRemarker, miss.name, root.getDebugLoc(), root.getParent());
  remark << Part("Rule", llvm::StringRef(miss.name)) << " stops at " << Part("Label", miss.stop.label);
  if (!miss.clause().empty()) remark << ": " << Part("Clause", miss.clause());
  for (const std::string& note : miss.stop.notes) remark << "; " << Part("Note", note);
  remark << "\n    " << Part("Instruction", finding.instr);
  return remark;
}

}  // namespace

bool wants_remarks(const llvm::LLVMContext& context) {
  return context.getLLVMRemarkStreamer() != nullptr ||
         context.getDiagHandlerPtr()->isAnyRemarkEnabled(kRemarker);
}

void emit_remarks(const std::vector<Finding>& findings, uint64_t rewrites, const FunctionText& text) {
  llvm::MachineOptimizationRemarkEmitter emitter(text.function, nullptr);
  for (const Finding& finding : findings) {
    const llvm::MachineInstr* root = text.instr_in_line(finding.line);
    if (root == nullptr) continue;
    if (finding.kind == Finding::kFired && finding.ordinal < rewrites) {
      auto remark = remark_of_rewrite(finding, *root);
      emitter.emit(remark);
    }
    if (finding.kind != Finding::kMissed) continue;
    for (const Miss& miss : finding.misses) {
      if (nearness_of(miss) != Nearness::kPastPattern) break;
      auto remark = remark_of_miss(finding, miss, *root);
      emitter.emit(remark);
    }
  }
}

}  // namespace remir::plugin
