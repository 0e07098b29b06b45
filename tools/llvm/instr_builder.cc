#include "tools/llvm/instr_builder.h"

#include <fmt/core.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/RegisterBank.h>
#include <llvm/CodeGen/RegisterBankInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>

#include "engine/base/diagnostic.h"
#include "engine/mir/instr_references.h"
#include "engine/mir/printer.h"
#include "tools/llvm/flags.h"

namespace remir::plugin {
namespace {

using llvm::MachineOperand;

[[noreturn]] void lacks(std::string_view kind, std::string_view name) {
  throw InputError(fmt::format("LLVM has no {} '{}' here", kind, name));
}

// `name_of` names the numbers from `first` up to `end`.
template <class NameOf>
unsigned number_named(std::string_view kind, llvm::StringRef name, unsigned first, unsigned end,
                      NameOf name_of) {
  for (unsigned number = first; number < end; ++number) {
    if (name.equals_insensitive(name_of(number))) return number;
  }
  lacks(kind, name);
}

template <class Find>
unsigned remembered(llvm::StringMap<unsigned>& known, llvm::StringRef name, Find find) {
  const auto found = known.find(name);
  return found != known.end() ? found->second : known.try_emplace(name, find()).first->second;
}

llvm::LLT type_of(const LowLevelType& type) {
  if (type.text == 0) return llvm::LLT{};
  const llvm::LLT element = type.address_space < 0
                                ? llvm::LLT::scalar(type.element_bits)
                                : llvm::LLT::pointer(type.address_space, type.element_bits);
  return type.elements == 0 ? element : llvm::LLT::fixed_vector(type.elements, element);
}

const llvm::fltSemantics& format_of(unsigned bits) {
  if (bits == 16) return llvm::APFloat::IEEEhalf();
  return bits == 32 ? llvm::APFloat::IEEEsingle() : llvm::APFloat::IEEEdouble();
}

}  // namespace

InstrBuilder::InstrBuilder(const Function& model, FunctionText& text, KnownNames& names)
    : model_(model),
      text_(text),
      names_(names),
      function_(text.function),
      registers_(*function_.getSubtarget().getRegisterInfo()),
      opcodes_(*function_.getSubtarget().getInstrInfo()),
      virtuals_(model.register_count()) {
  for (uint32_t index = 0; index < virtuals_.size(); ++index) {
    const Reg reg = Reg::of_virtual(index);
    if (model.def_count(reg) + model.user_count(reg) != 0 || !model.debug_users(reg).empty()) adopt(reg);
  }
}

void InstrBuilder::adopt(Reg reg) {
  llvm::MachineRegisterInfo& virtuals = function_.getRegInfo();
  const unsigned number = std::stoul(model_.register_name(reg).substr(1));
  const bool is_new = number >= text_.end_of_registers();
  const llvm::Register own =
      is_new ? virtuals.createIncompleteVirtualRegister() : llvm::Register::index2VirtReg(number);
  virtuals_[reg.index()] = own;

  const RegisterKind& kind = model_.kind(reg);
  const std::string_view name = model_.text(kind.name);
  if (kind.reg_class != kNoClass) {
    const auto name_of = [&](unsigned id) { return registers_.getRegClassName(registers_.getRegClass(id)); };
    virtuals.setRegClass(own, registers_.getRegClass(remembered(names_.classes, name, [&] {
      return number_named("register class", name, 0, registers_.getNumRegClasses(), name_of);
    })));
  } else if (!name.empty() && name != "_" && (is_new || virtuals.getRegClassOrNull(own) == nullptr)) {
    const llvm::RegisterBankInfo& banks = *function_.getSubtarget().getRegBankInfo();
    const auto name_of = [&](unsigned id) { return banks.getRegBank(id).getName(); };
    virtuals.setRegBank(own,
                        banks.getRegBank(number_named("bank", name, 0, banks.getNumRegBanks(), name_of)));
  }
  if (type_of(kind.type) != virtuals.getType(own)) virtuals.setType(own, type_of(kind.type));
  if (!is_new) return;
  virtuals.noteNewVirtualRegister(own);
  function_.getProperties().resetNoVRegs();
}

llvm::Register InstrBuilder::register_of(Reg reg) {
  if (!reg.is_physical()) return reg.is_virtual() ? virtuals_[reg.index()] : llvm::Register();
  const std::string name = model_.register_name(reg).substr(1);
  return remembered(names_.registers, name, [&] {
    return number_named("register", name, 1, registers_.getNumRegs(),
                        [&](unsigned id) { return registers_.getName(id); });
  });
}

unsigned InstrBuilder::subregister_of(SubRegId subreg) {
  if (subreg == 0) return 0;
  const std::string text = print_operand(model_, {.kind = Operand::kSubRegIndex, .subreg = subreg});
  const llvm::StringRef name = llvm::StringRef(text).split('.').second;
  return remembered(names_.subregisters, name, [&] {
    return number_named("subregister", name, 1, registers_.getNumSubRegIndices(),
                        [&](unsigned id) { return registers_.getSubRegIndexName(id); });
  });
}

MachineOperand InstrBuilder::register_operand(const Operand& operand) {
  return MachineOperand::CreateReg(
      register_of(operand.reg), operand.is_def(), operand.has(Operand::kImplicit),
      operand.has(Operand::kKilled), operand.has(Operand::kDead), operand.has(Operand::kUndef),
      operand.has(Operand::kEarlyClobber), subregister_of(operand.subreg), operand.has(Operand::kDebugUse),
      operand.has(Operand::kInternal), operand.has(Operand::kRenamable));
}

MachineOperand InstrBuilder::symbol_of(const Operand& operand) const {
  const MachineOperand* known = text_.operand_spelled(model_.text(operand.name));
  if (known == nullptr) lacks("operand", model_.text(operand.name));
  MachineOperand copy = *known;
  if (operand.is_symbol()) copy.setOffset(operand.value);
  return copy;
}

MachineOperand InstrBuilder::predicate_of(const Operand& operand) const {
  using llvm::CmpInst;
  const bool is_integer = operand.kind == Operand::kIntPredicate;
  return MachineOperand::CreatePredicate(number_named(
      "predicate", model_.text(operand.name),
      is_integer ? CmpInst::FIRST_ICMP_PREDICATE : CmpInst::FIRST_FCMP_PREDICATE,
      (is_integer ? CmpInst::LAST_ICMP_PREDICATE : CmpInst::LAST_FCMP_PREDICATE) + 1,
      [](unsigned id) { return CmpInst::getPredicateName(static_cast<CmpInst::Predicate>(id)); }));
}

MachineOperand InstrBuilder::operand_of(const Operand& operand) {
  llvm::LLVMContext& context = function_.getFunction().getContext();
  const auto bits = [&] { return llvm::APInt(64, operand.value).trunc(operand.bits); };
  const auto number = static_cast<int>(operand.value);
  switch (operand.kind) {
    case Operand::kRegister: return register_operand(operand);
    case Operand::kImmediate: return MachineOperand::CreateImm(operand.value);
    case Operand::kTypedInteger: return MachineOperand::CreateCImm(llvm::ConstantInt::get(context, bits()));
    case Operand::kTypedFloat:
      return MachineOperand::CreateFPImm(
          llvm::ConstantFP::get(context, llvm::APFloat(format_of(operand.bits), bits())));
    case Operand::kBlock: return MachineOperand::CreateMBB(function_.getBlockNumbered(number));
    case Operand::kFrameIndex:
      return MachineOperand::CreateFI(number < 0 ? function_.getFrameInfo().getObjectIndexBegin() - 1 - number
                                                 : number);
    case Operand::kSubRegIndex: return MachineOperand::CreateImm(subregister_of(operand.subreg));
    case Operand::kIntrinsic: {
      const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(model_.text(operand.name));
      if (id == llvm::Intrinsic::not_intrinsic) lacks("intrinsic", model_.text(operand.name));
      return MachineOperand::CreateIntrinsicID(id);
    }
    case Operand::kIntPredicate:
    case Operand::kFloatPredicate: return predicate_of(operand);
    default: return symbol_of(operand);
  }
}

void InstrBuilder::annotate(llvm::MachineInstr& built, const Instr& instr, const llvm::MachineInstr& origin) {
  const Annotations kept(model_, instr.annotations);
  if (!kept.symbol_before.empty()) built.setPreInstrSymbol(function_, origin.getPreInstrSymbol());
  if (!kept.symbol_after.empty()) built.setPostInstrSymbol(function_, origin.getPostInstrSymbol());
  if (!kept.others.empty()) {
    built.setHeapAllocMarker(function_, origin.getHeapAllocMarker());
    built.setPCSections(function_, origin.getPCSections());
    built.setMMRAMetadata(function_, origin.getMMRAMetadata());
    built.setCFIType(function_, origin.getCFIType());
  }
  if (built.isCandidateForAdditionalCallInfo() && origin.shouldUpdateAdditionalCallInfo())
    function_.copyAdditionalCallInfo(&origin, &built);
  // MIR has no spelling for these.
  if (built.getOpcode() != origin.getOpcode()) return;
  built.setAsmPrinterFlag(origin.getAsmPrinterFlags());
  if (origin.getFlag(llvm::MachineInstr::LRSplit)) built.setFlag(llvm::MachineInstr::LRSplit);
}

llvm::MachineInstr* InstrBuilder::build(const Instr& instr) {
  const unsigned opcode = remembered(names_.opcodes, instr.opcode, [&] {
    return number_named("opcode", instr.opcode, 0, opcodes_.getNumOpcodes(),
                        [&](unsigned id) { return opcodes_.getName(id); });
  });
  const llvm::MachineInstr* origin = text_.instr_at(instr.source);
  llvm::MachineInstr& built = *function_.CreateMachineInstr(
      opcodes_.get(opcode), origin == nullptr ? llvm::DebugLoc() : origin->getDebugLoc(), true);
  for (const auto& [own, llvms] : kInstrFlags) {
    if ((instr.flags & own) != 0) built.setFlag(llvms);
  }
  for (const Operand& operand : instr.operands) {
    if (operand.has(Operand::kOmitted)) continue;
    MachineOperand made = operand_of(operand);
    if (operand.target_flags != 0) {
      const auto flags = opcodes_.getSerializableDirectMachineOperandTargetFlags();
      made.setTargetFlags(flags[number_named("target flag", model_.text(operand.target_flags), 0,
                                             flags.size(), [&](unsigned id) { return flags[id].second; })]
                              .first);
    }
    built.addOperand(function_, made);
    const unsigned last = built.getNumOperands() - 1;
    if (operand.tied_to >= 0 && !built.getOperand(last).isTied()) built.tieOperands(operand.tied_to, last);
  }
  for (const MemOperand& access : instr.memory)
    built.addMemOperand(function_, text_.memory.operand_of(access));
  if (origin != nullptr) annotate(built, instr, *origin);
  return &built;
}

}  // namespace remir::plugin
