#include "targets/gcn/mc/lowering.h"

#include <fmt/core.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/analysis/effects.h"
#include "engine/mir/printer.h"
#include "engine/safety/legality.h"
#include "targets/gcn/attributes.h"
#include "targets/gcn/delay.h"
#include "targets/gcn/mc/llvm_amdgpu.h"
#include "targets/mc/ir_symbols.h"

namespace remir::gcn {
namespace {

using NamePair = std::pair<std::string_view, std::string_view>;

// MIR's target flags, and what assembly writes after a symbol's `@`.
constexpr std::array<NamePair, 10> kRelocations{{
    {"amdgpu-abs32-hi", "abs32@hi"},
    {"amdgpu-abs32-lo", "abs32@lo"},
    {"amdgpu-abs64", "abs64"},
    {"amdgpu-gotprel", "gotpcrel"},
    {"amdgpu-gotprel32-hi", "gotpcrel32@hi"},
    {"amdgpu-gotprel32-lo", "gotpcrel32@lo"},
    {"amdgpu-gotprel64", "gotpcrel"},
    {"amdgpu-rel32-hi", "rel32@hi"},
    {"amdgpu-rel32-lo", "rel32@lo"},
    {"amdgpu-rel64", "rel64"},
}};

std::string_view relocation_for(std::string_view flags) {
  const auto* found = std::ranges::find(kRelocations, flags, &NamePair::first);
  return found == kRelocations.end() ? std::string_view() : found->second;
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

// The operand that is a 16-bit register, of a pseudo for an instruction that takes a whole one.
const Operand* half_register_of(const Instr& instr) {
  if (word_of(*instr.info, "low_half").empty()) return nullptr;
  const auto is_half = [](const Operand& operand) {
    return operand.is_physical() && is_described(description(), operand.reg) &&
           description().registers[operand.reg.id].bits == 16;
  };
  const auto found = std::ranges::find_if(instr.operands, is_half);
  return found == instr.operands.end() ? nullptr : &*found;
}

std::string_view name_of(const Operand& half) { return description().registers[half.reg.id].name.view(); }

// The operands of `form` by their names, with the whole register for its half and for the half that it keeps.
std::vector<Operand> widened_operands(const Instr& instr, const Operand& half, const OpcodeInfo& form) {
  const Operand whole = Operand::use(
      {description().find_register(name_of(half).substr(0, name_of(half).find('_'))).value_or(0)});
  std::vector<Operand> operands;
  for (const OperandInfo& info : form.operands) {
    const Operand* own = operand_named(instr, info.name);
    operands.push_back(own == nullptr || own == &half ? whole : *own);
  }
  return operands;
}

}  // namespace

const Lowering::Form& Lowering::form_of(const Function& function, const Instr& instr, const Operand* half) {
  const std::string_view stands_for = word_of(*instr.info, half == nullptr                     ? "encoded_as"
                                                           : name_of(*half).ends_with("_hi16") ? "high_half"
                                                                                               : "low_half");
  const OpcodeInfo* opcode = stands_for.empty() ? instr.info : description().find_opcode(stands_for);
  if (const auto known = forms_.find(opcode->id); known != forms_.end()) return known->second;
  if (!function.subtarget().has_opcode(*opcode))
    refuse(function, instr, fmt::format("{} has no such instruction", subtarget_.getCPU().str()));
  const std::optional<unsigned> real = reals_.find(opcode->id);
  if (!real) refuse(function, instr, "it is a pseudo instruction, which a pass must lower first");
  return forms_[opcode->id] = {opcode, *real};
}

llvm::MCOperand Lowering::lower_symbol(const Function& function, const Instr& instr, const Operand& operand) {
  const std::string_view flags = function.text(operand.target_flags);
  const auto specifier = flags.empty() ? 0 : machine_.asm_info().getSpecifierForName(relocation_for(flags));
  if (!specifier) refuse(function, instr, fmt::format("there is no relocation for target-flags({})", flags));
  const llvm::MCExpr* address =
      writer_.symbol_reference(function.text(operand.name), *specifier, instr.source);
  if (operand.value == 0) return llvm::MCOperand::createExpr(address);
  llvm::MCContext& context = machine_.context();
  return llvm::MCOperand::createExpr(llvm::MCBinaryExpr::createAdd(
      address, llvm::MCConstantExpr::create(operand.value, context), context, address->getLoc()));
}

llvm::MCOperand Lowering::lower(const Function& function, const Instr& instr, const Operand& operand,
                                const OperandInfo& info) {
  // No relocation patches a field.
  const bool takes_address = info.kind == OperandKind::kSource || info.kind == OperandKind::kAny;
  switch (operand.kind) {
    case Operand::kImmediate:
      return llvm::MCOperand::createImm(info.kind == OperandKind::kFlag ? operand.value != 0 : operand.value);
    case Operand::kRegister:
      if (operand.reg.id >= description().registers.size() || operand.subreg != 0 ||
          info.kind == OperandKind::kAny)
        break;
      // Only an export has sources that are switched off.
      if (operand.reg == Reg{} && traits_of(instr).encoding != Encoding::kExp) break;
      return llvm::MCOperand::createReg(llvm::AMDGPU::getMCReg(operand.reg.id, subtarget_));
    case Operand::kBlock:
      if (const Block* block = function.block_numbered(operand.value);
          block != nullptr && takes_address && !instr.is(kMove))
        return llvm::MCOperand::createExpr(writer_.block_reference(*block, instr.source));
      break;
    case Operand::kGlobal:
    case Operand::kExternalSymbol:
      if (takes_address) return lower_symbol(function, instr, operand);
      break;
    case Operand::kOther:
      if (const std::optional<Delay> delay = delay_of(function, instr))
        return llvm::MCOperand::createImm(delay->bits());
      break;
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
  if (instr.is(Common::kBundle)) return;
  if (instr.is(Common::kInlineAsm)) {
    if (!is_empty_assembly(function, instr)) refuse(function, instr, "there is no assembler for its text");
    return;
  }
  if (instr.info == nullptr) {
    const bool is_known = description().find_opcode(instr.opcode) != nullptr;
    refuse(function, instr, is_known ? "its operands are not those of LLVM 22" : "there is no such opcode");
  }
  if (machine_.instrs().get(instr.info->id).isMetaInstruction() ||
      traits_of(instr).purpose == Purpose::kFallsIntoEpilog)
    return;

  const Operand* half = half_register_of(instr);
  const Form& form = form_of(function, instr, half);
  const OpcodeInfo& checked = half != nullptr ? *instr.info : *form.opcode;
  if (instr.explicit_count < checked.operands.size()) refuse(function, instr, "it has too few operands");
  const std::vector<Operand> widened =
      half != nullptr ? widened_operands(instr, *half, *form.opcode) : std::vector<Operand>();
  const Operand* operands = half != nullptr ? widened.data() : instr.operands.data();
  llvm::MCInst inst;
  inst.setOpcode(form.real);
  for (unsigned index = 0; index < form.opcode->operands.size(); ++index)
    inst.addOperand(lower(function, instr, operands[index], form.opcode->operands[index]));
  // From gfx10 on, DPP has a last field, `fi`, that MIR leaves out.
  while (inst.size() < machine_.instrs().get(form.real).getNumOperands())
    inst.addOperand(llvm::MCOperand::createImm(0));
  // MC's encoder drops the bits that do not fit.
  Instr encoded = instr;
  encoded.info = &checked;
  encoded.results = checked.results;
  encoded.explicit_count = checked.operands.size();
  if (const auto illegal = find_unencodable(function, encoded)) refuse(function, instr, illegal->reason);
  writer_.instruction(inst);
}

}  // namespace remir::gcn
