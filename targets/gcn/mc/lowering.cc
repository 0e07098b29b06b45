#include "targets/gcn/mc/lowering.h"

#include <fmt/core.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/mir/printer.h"
#include "engine/mir/target_hooks.h"
#include "targets/gcn/mc/llvm_amdgpu.h"
#include "targets/mc/ir_symbols.h"

namespace remir::gcn {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

// Pseudos that last to the end. Each is the machine instruction with its leading operands.
constexpr std::array<NamePair, 9> kStandsFor{{
    {"SI_CALL", "S_SWAPPC_B64"},
    {"SI_TCRETURN", "S_SETPC_B64"},
    {"SI_TCRETURN_CHAIN", "S_SETPC_B64"},
    {"SI_TCRETURN_GFX", "S_SETPC_B64"},
    {"S_SETPC_B64_return", "S_SETPC_B64"},
    {"S_WAITCNT_soft", "S_WAITCNT"},
    {"S_WAITCNT_VSCNT_soft", "S_WAITCNT_VSCNT"},
    {"V_MOV_B32_indirect_read", "V_MOV_B32_e32"},
    {"V_MOV_B32_indirect_write", "V_MOV_B32_e32"},
}};

// MIR's target flags, and what assembly writes after a symbol's `@`.
constexpr std::array<NamePair, 7> kRelocations{{
    {"amdgpu-abs32-hi", "abs32@hi"},
    {"amdgpu-abs32-lo", "abs32@lo"},
    {"amdgpu-gotprel", "gotpcrel"},
    {"amdgpu-gotprel32-hi", "gotpcrel32@hi"},
    {"amdgpu-gotprel32-lo", "gotpcrel32@lo"},
    {"amdgpu-rel32-hi", "rel32@hi"},
    {"amdgpu-rel32-lo", "rel32@lo"},
}};

std::string_view look_up(std::span<const NamePair> pairs, std::string_view key) {
  const auto found = std::ranges::find(pairs, key, &NamePair::first);
  return found == pairs.end() ? std::string_view() : found->second;
}

[[noreturn]] void refuse(const Function& function, const Instr& instr, std::string_view reason) {
  throw InputError(function.file(), instr.source, fmt::format("cannot encode {}: {}", instr.opcode, reason));
}

// Inline assembly that holds only comments, as a barrier to the compiler does.
bool is_empty_assembly(const Function& function, const Instr& instr) {
  if (instr.operands.empty()) return false;
  const std::string text = mc::global_name(function.text(instr.operands.front().name));
  bool in_comment = false;
  for (const char letter : text) {
    in_comment = letter == ';' || (in_comment && letter != '\n');
    if (!in_comment && letter != ' ' && letter != '\t' && letter != '\n') return false;
  }
  return true;
}

}  // namespace

Lowering::Lowering(const Cpu& cpu, const Description& description, mc::CodeWriter& writer)
    : cpu_(cpu), description_(description), writer_(writer), limits_(cpu, description) {}

const Lowering::Form& Lowering::form_of(const Function& function, const Instr& instr) {
  if (const auto known = forms_.find(instr.info->id); known != forms_.end()) return known->second;
  const std::string_view stands_for = look_up(kStandsFor, instr.opcode);
  const OpcodeInfo* opcode = stands_for.empty() ? instr.info : description_.find_opcode(stands_for);
  if (opcode == nullptr || !function.subtarget().has_opcode(*opcode))
    refuse(function, instr, fmt::format("{} has no such instruction", cpu_.name));
  const std::optional<unsigned> real = cpu_.reals.find(opcode->id);
  if (!real) refuse(function, instr, "it is a pseudo instruction, which a pass must lower first");
  const unsigned operands = cpu_.machine.instrs().get(opcode->id).getNumOperands();
  return forms_[instr.info->id] = {opcode, *real, operands};
}

llvm::MCOperand Lowering::lower_symbol(const Function& function, const Instr& instr, const Operand& operand) {
  const std::string_view flags = function.text(operand.target_flags);
  const auto specifier =
      flags.empty() ? 0 : cpu_.machine.asm_info().getSpecifierForName(look_up(kRelocations, flags));
  if (!specifier) refuse(function, instr, fmt::format("there is no relocation for target-flags({})", flags));
  const llvm::MCExpr* address =
      writer_.symbol_reference(function.text(operand.name), *specifier, instr.source);
  if (operand.value == 0) return llvm::MCOperand::createExpr(address);
  llvm::MCContext& context = cpu_.machine.context();
  return llvm::MCOperand::createExpr(llvm::MCBinaryExpr::createAdd(
      address, llvm::MCConstantExpr::create(operand.value, context), context, address->getLoc()));
}

llvm::MCOperand Lowering::lower(const Function& function, const Instr& instr, const Operand& operand) {
  switch (operand.kind) {
    case Operand::kImmediate: return llvm::MCOperand::createImm(operand.value);
    case Operand::kRegister:
      if (operand.reg.id >= description_.registers.size() || operand.subreg != 0) break;
      return llvm::MCOperand::createReg(operand.reg.id);
    case Operand::kBlock:
      if (const Block* block = function.block_numbered(operand.value); block != nullptr && !instr.is(kMove))
        return llvm::MCOperand::createExpr(writer_.block_reference(*block, instr.source));
      break;
    case Operand::kGlobal:
    case Operand::kExternalSymbol: return lower_symbol(function, instr, operand);
    case Operand::kFrameIndex:
      refuse(function, instr,
             fmt::format("the frame index {} must be eliminated first", print_operand(function, operand)));
    default: break;
  }
  refuse(function, instr, fmt::format("the operand {} has no encoding", print_operand(function, operand)));
}

void Lowering::write(const Function& function, const Instr& instr) {
  if (instr.is_debug) return;
  for (const Operand& operand : instr.operands) {
    if (operand.is_virtual())
      refuse(function, instr, fmt::format("{} is a virtual register", function.register_name(operand.reg)));
  }
  if (instr.opcode == "BUNDLE") return;
  if (instr.opcode.starts_with("INLINEASM")) {
    if (!is_empty_assembly(function, instr)) refuse(function, instr, "there is no assembler for its text");
    return;
  }
  if (instr.info == nullptr) {
    const bool is_known = description_.find_opcode(instr.opcode) != nullptr;
    refuse(function, instr, is_known ? "its operands are not those of LLVM 22" : "there is no such opcode");
  }
  if (cpu_.machine.instrs().get(instr.info->id).isMetaInstruction() || instr.opcode == "SI_RETURN_TO_EPILOG")
    return;

  const Form& form = form_of(function, instr);
  if (instr.explicit_count < form.operands) refuse(function, instr, "it has too few operands");
  llvm::MCInst inst;
  inst.setOpcode(form.real);
  for (const Operand& operand : instr.operands.first(form.operands))
    inst.addOperand(lower(function, instr, operand));
  // DPP on gfx10 has a last field, `fi`, that MIR leaves out.
  while (inst.size() < cpu_.machine.instrs().get(form.real).getNumOperands())
    inst.addOperand(llvm::MCOperand::createImm(0));
  if (const auto fault = limits_.check(inst, *form.opcode)) refuse(function, instr, *fault);
  // This has bytes, but not the meaning that MIR gives it.
  const auto illegal = function.subtarget().target->hooks.check_legal(function, instr);
  if (illegal && illegal->label == "constant_bus") refuse(function, instr, illegal->reason);
  for (llvm::MCOperand& operand : inst)
    if (operand.isReg()) operand.setReg(llvm::AMDGPU::getMCReg(operand.getReg(), cpu_.subtarget));
  writer_.instruction(inst);
}

}  // namespace remir::gcn
