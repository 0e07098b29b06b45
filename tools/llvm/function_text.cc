#include "tools/llvm/function_text.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/RegisterBank.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/IR/ModuleSlotTracker.h>

#include <algorithm>

#include "engine/mir/keywords.h"
#include "tools/llvm/flags.h"
#include "tools/llvm/header_text.h"

namespace remir::plugin {
namespace {

bool has_offset(const llvm::MachineOperand& operand) {
  return operand.isGlobal() || operand.isSymbol() || operand.isCPI() || operand.isTargetIndex() ||
         operand.isBlockAddress() || operand.isMCSymbol();
}

bool is_result(const llvm::MachineOperand& operand) {
  return operand.isReg() && operand.isDef() && !operand.isImplicit();
}

std::string mask_text(const uint32_t* mask, const llvm::TargetRegisterInfo& registers) {
  const auto* known = llvm::find(registers.getRegMasks(), mask);
  if (known != registers.getRegMasks().end())
    return llvm::StringRef(registers.getRegMaskNames()[known - registers.getRegMasks().begin()]).lower();
  std::string kept;
  for (unsigned reg = 1; reg < registers.getNumRegs(); ++reg) {
    if (!llvm::MachineOperand::clobbersPhysReg(mask, reg))
      kept += (kept.empty() ? "$" : ",$") + llvm::StringRef(registers.getName(reg)).lower();
  }
  return "CustomRegMask(" + kept + ")";
}

}  // namespace

FunctionText::FunctionText(llvm::MachineFunction& function)
    : function(function),
      memory(function),
      registers_(*function.getSubtarget().getRegisterInfo()),
      opcodes_(*function.getSubtarget().getInstrInfo()) {
  write_header(function, out_);
  out_ << "body: |\n";
  for (llvm::MachineBasicBlock& block : function) write_block(block);
  out_ << "...\n";
  file_ = std::make_unique<SourceFile>(name_of(function.getFunction()), std::string(text_));
}

llvm::MachineInstr* FunctionText::instr_at(std::string_view source) const {
  if (source.empty() || !file_->contains(&source.front())) return nullptr;
  const size_t offset = source.data() - file_->text().data();
  const auto after =
      std::ranges::upper_bound(instrs_, offset, {}, [](const auto& each) { return each.first; });
  return after == instrs_.begin() ? nullptr : std::prev(after)->second;
}

llvm::MachineInstr* FunctionText::instr_in_line(uint64_t line) const {
  const auto line_of = [&](const auto& each) {
    return file_->position(file_->text().data() + each.first).line;
  };
  const auto found = std::ranges::lower_bound(instrs_, line, {}, line_of);
  return found != instrs_.end() && line_of(*found) == line ? found->second : nullptr;
}

const llvm::MachineOperand* FunctionText::operand_spelled(std::string_view text) const {
  const auto found = operands_.find(text);
  return found == operands_.end() ? nullptr : &found->second;
}

void FunctionText::write_lower(llvm::StringRef name) {
  for (const char letter : name) text_.push_back(llvm::toLower(letter));
}

void FunctionText::write_block(llvm::MachineBasicBlock& block) {
  out_ << "  bb." << block.getNumber();
  if (block.getAlignment() > 1) out_ << " (align " << block.getAlignment().value() << ')';
  out_ << ":\n    successors:";
  for (auto edge = block.succ_begin(); edge != block.succ_end(); ++edge) {
    out_ << (edge == block.succ_begin() ? " %bb." : ", %bb.") << (*edge)->getNumber() << '('
         << block.getSuccProbability(edge).getNumerator() << ')';
  }
  const char* before = "\n    liveins: $";
  for (const auto& live_in : block.liveins_dbg()) {
    out_ << std::exchange(before, ", $");
    write_lower(registers_.getName(live_in.PhysReg));
    if (!live_in.LaneMask.all()) out_ << ":0x" << llvm::PrintLaneMask(live_in.LaneMask);
  }
  out_ << '\n';
  for (llvm::MachineInstr& instr : block.instrs()) {
    instrs_.emplace_back(text_.size(), &instr);
    out_ << "    ";
    write_instr(instr);
    if (instr.isBundledWithPred() != instr.isBundledWithSucc())
      out_ << (instr.isBundledWithSucc() ? " {" : "\n    }");
    out_ << '\n';
  }
}

void FunctionText::write_instr(llvm::MachineInstr& instr) {
  unsigned index = 0;
  for (; index < instr.getNumOperands() && is_result(instr.getOperand(index)); ++index) {
    if (index != 0) out_ << ", ";
    write_register(instr.getOperand(index), true);
  }
  if (index != 0) out_ << " = ";
  for (const auto& [own, llvms] :
       std::span(kInstrFlags).first(instr.getFlags() == 0 ? 0 : kInstrFlags.size())) {
    if (instr.getFlag(llvms)) out_ << std::ranges::find(kInstrFlagWords, own, &Keyword::flags)->word << ' ';
  }
  out_ << opcodes_.getName(instr.getOpcode());
  llvm::ListSeparator comma(",");
  for (const bool has_complex_ties = instr.hasComplexRegisterTies(); index < instr.getNumOperands();
       ++index) {
    out_ << comma << ' ';
    write_operand(instr, index, has_complex_ties);
  }
  write_annotations(instr, comma);
  const char* before = " :: (";
  for (llvm::MachineMemOperand* access : instr.memoperands())
    out_ << std::exchange(before, ", (") << memory.text_of(*access) << ')';
}

// The engine only passes them on, so their presence is enough.
void FunctionText::write_annotations(const llvm::MachineInstr& instr, llvm::ListSeparator& comma) {
  if (instr.getPreInstrSymbol() != nullptr) out_ << comma << " pre-instr-symbol <mcsymbol before>";
  if (instr.getPostInstrSymbol() != nullptr) out_ << comma << " post-instr-symbol <mcsymbol after>";
  if (instr.getHeapAllocMarker() != nullptr) out_ << comma << " heap-alloc-marker !0";
  if (instr.getPCSections() != nullptr) out_ << comma << " pcsections !0";
  if (instr.getMMRAMetadata() != nullptr) out_ << comma << " mmra !0";
  if (instr.getCFIType() != 0) out_ << comma << " cfi-type " << instr.getCFIType();
}

void FunctionText::write_register(const llvm::MachineOperand& operand, bool is_result) {
  const llvm::Register reg = operand.getReg();
  if (operand.isImplicit()) out_ << (operand.isDef() ? "implicit-def " : "implicit ");
  if (operand.isDef() && !operand.isImplicit() && !is_result) out_ << "def ";
  if (operand.isInternalRead()) out_ << "internal ";
  if (operand.isDead()) out_ << "dead ";
  if (operand.isKill()) out_ << "killed ";
  if (operand.isUndef()) out_ << "undef ";
  if (operand.isEarlyClobber()) out_ << "early-clobber ";
  if (reg.isPhysical() && operand.isRenamable()) out_ << "renamable ";
  if (!reg.isVirtual()) {
    out_ << '$';
    write_lower(reg.isValid() ? registers_.getName(reg) : "noreg");
    return;
  }
  end_of_registers_ = std::max(end_of_registers_, reg.virtRegIndex() + 1);
  out_ << '%' << reg.virtRegIndex();
  if (operand.getSubReg() != 0) out_ << '.' << registers_.getSubRegIndexName(operand.getSubReg());
  const llvm::MachineRegisterInfo& virtuals = function.getRegInfo();
  if (!operand.isDef() && !virtuals.def_empty(reg)) return;
  out_ << ':';
  if (const llvm::TargetRegisterClass* reg_class = virtuals.getRegClassOrNull(reg)) {
    write_lower(registers_.getRegClassName(reg_class));
  } else {
    const llvm::RegisterBank* bank = virtuals.getRegBankOrNull(reg);
    write_lower(bank != nullptr ? bank->getName() : "_");
  }
  if (virtuals.getType(reg).isValid()) out_ << '(' << virtuals.getType(reg) << ')';
}

void FunctionText::write_operand(const llvm::MachineInstr& instr, unsigned index, bool has_complex_ties) {
  const llvm::MachineOperand& operand = instr.getOperand(index);
  if (operand.isReg()) {
    write_register(operand, false);
    if (has_complex_ties && operand.isTied() && operand.isUse())
      out_ << "(tied-def " << instr.findTiedOperandIdx(index) << ')';
    return;
  }
  llvm::MachineOperand::printTargetFlags(out_, operand);
  if (operand.isImm() && instr.isOperandSubregIdx(index)) {
    llvm::MachineOperand::printSubRegIdx(out_, operand.getImm(), &registers_);
  } else if (operand.isImm()) {
    out_ << operand.getImm();
  } else if (operand.isMBB()) {
    out_ << "%bb." << operand.getMBB()->getNumber();
  } else if (operand.isFI()) {
    out_ << stack_object_text(function.getFrameInfo(), operand.getIndex());
  } else {
    llvm::MachineOperand bare = operand;
    bare.setTargetFlags(0);
    if (has_offset(bare)) bare.setOffset(0);
    out_ << operands_.try_emplace(spelling_of(bare), bare).first->getKey();
    if (has_offset(operand)) llvm::MachineOperand::printOperandOffset(out_, operand.getOffset());
  }
}

std::string FunctionText::spelling_of(const llvm::MachineOperand& operand) {
  if (operand.isRegMask()) return mask_text(operand.getRegMask(), registers_);
  if (operand.isMetadata()) return fmt::format("!{}", things_.number_of(operand.getMetadata()));
  if (operand.isCFIIndex()) return fmt::format("cfi({})", operand.getCFIIndex());
  if (operand.isBlockAddress())
    return fmt::format("blockaddress({})", things_.number_of(operand.getBlockAddress()));
  if (operand.isGlobal() && !operand.getGlobal()->hasName())
    return fmt::format("@{}", things_.number_of(operand.getGlobal()));
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::ModuleSlotTracker no_slots(nullptr);
  operand.print(stream, no_slots, llvm::LLT(), std::nullopt, false, false, false, 0, &registers_);
  return text;
}

}  // namespace remir::plugin
