#include "targets/gcn/mc/probe.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <vector>

#include "targets/gcn/mc/llvm_amdgpu.h"
#include "targets/gcn/mc/real_opcodes.h"
#include "targets/mc/machine.h"

namespace remir::gcn {

struct Probe::State {
  explicit State(std::string_view cpu)
      : machine("amdgcn--", cpu),
        reals(machine.instrs(), machine.subtarget()),
        generation(gcn::generation(machine.subtarget())) {
    LLVMInitializeAMDGPUDisassembler();
    printer.reset(machine.target().createMCInstPrinter(machine.triple(), 0, machine.asm_info(),
                                                       machine.instrs(), machine.registers()));
    if (generation >= 8)
      disassembler.reset(machine.target().createMCDisassembler(machine.subtarget(), machine.context()));
  }

  // The instruction with the first register of each class, and zeros.
  llvm::MCInst sample(unsigned real) const {
    const unsigned mode = machine.subtarget().getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo);
    llvm::MCInst inst;
    inst.setOpcode(real);
    for (const llvm::MCOperandInfo& operand : machine.instrs().get(real).operands()) {
      const int reg_class = machine.instrs().getOpRegClassID(operand, mode);
      inst.addOperand(reg_class < 0 ? llvm::MCOperand::createImm(0)
                                    : llvm::MCOperand::createReg(
                                          machine.registers().getRegClass(reg_class).getRegister(0)));
    }
    return inst;
  }

  llvm::SmallString<32> encode(const llvm::MCInst& inst) const {
    llvm::SmallString<32> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    machine.emitter().encodeInstruction(inst, bytes, fixups, machine.subtarget());
    return bytes;
  }

  // Forms of one instruction may share their bytes, so only the mnemonic need come back.
  llvm::StringRef mnemonic(const llvm::MCInst& inst) const {
    const llvm::StringRef text = printer->getMnemonic(inst).first;
    return text.substr(0, text.find_first_of(" \t"));
  }

  // MIR has variants for other CPUs that share an encoding with this one's, but not its operands or effects.
  bool is_foreign_variant(llvm::StringRef name) const {
    for (const char* mark : {"_agpr", "_gfx11", "_gfx12", "_gfx90a", "_t16", "_fake16", "_VBUFFER", "_inreg"})
      if (name.contains(mark)) return true;
    if (name.starts_with("DS_") && name.ends_with("_gfx9")) return generation < 9;
    return name.contains("_FORMAT_D16") && name.contains("_gfx80") != has_unpacked_d16;
  }

  // An image instruction is real in MIR already, and its suffix names its generation.
  bool is_of_generation(llvm::StringRef name) const {
    if (!name.starts_with("IMAGE_")) return true;

    if (name.ends_with("_si")) return generation <= 7;
    if (name.ends_with("_vi")) return generation == 8 || generation == 9;
    return name.ends_with("_gfx10") == (generation == 10);
  }

  // MC cannot disassemble gfx6 or gfx7, whose CPUs differ by generation alone. A suffix names it.
  bool is_of_early_generation(llvm::StringRef name) const {
    if (name.contains("_gfx6_gfx7")) return true;
    if (name.ends_with("_gfx6")) return generation == 6;
    if (name.ends_with("_gfx7") || name.ends_with("_ci")) return generation == 7;
    if (name.starts_with("IMAGE_")) return !name.contains("_G16") && !name.contains("_BVH");
    return name.ends_with("_si");
  }

  bool exists(unsigned real) const {
    const llvm::StringRef name = machine.instrs().getName(real);
    if (!is_of_generation(name)) return false;
    if (disassembler == nullptr) return is_of_early_generation(name);
    const llvm::MCInst inst = sample(real);
    const auto bytes = encode(inst);
    llvm::MCInst decoded;
    uint64_t size = 0;
    const auto status =
        disassembler->getInstruction(decoded, size, llvm::arrayRefFromStringRef(bytes), 0, llvm::nulls());
    return status != llvm::MCDisassembler::Fail && mnemonic(decoded) == mnemonic(inst);
  }

  mc::Machine machine;
  RealOpcodes reals;
  int generation;
  bool has_unpacked_d16 = mc::has_feature(machine.subtarget(), "unpacked-d16-vmem");
  std::unique_ptr<llvm::MCInstPrinter> printer;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
};

Probe::Probe(std::string_view cpu) : state_(std::make_unique<State>(cpu)) {}
Probe::~Probe() = default;

bool Probe::is_machine_instruction(unsigned opcode) const {
  // Some members of a family have an encoding on no CPU at all.
  const llvm::StringRef name = state_->machine.instrs().getName(opcode);
  for (const char* prefix : {"BUFFER_", "TBUFFER_", "DS_", "FLAT_", "GLOBAL_", "SCRATCH_"})
    if (name.starts_with(prefix)) return true;
  for (const char* suffix : {"_e32", "_e64", "_sdwa", "_dpp"})
    if (name.ends_with(suffix)) return true;
  return llvm::AMDGPU::getMCOpcode(opcode, 0) != -1 || !state_->machine.instrs().get(opcode).isPseudo();
}

std::optional<unsigned> Probe::real_opcode(unsigned opcode) const {
  const auto real = state_->reals.find(opcode);
  const bool exists =
      real && !state_->is_foreign_variant(state_->machine.instrs().getName(opcode)) && state_->exists(*real);
  return exists ? real : std::nullopt;
}

bool Probe::reaches_encoding(unsigned opcode, unsigned operand, int64_t value, int64_t neutral) const {
  const auto real = state_->reals.find(opcode);
  if (!real) return false;
  llvm::MCInst inst = state_->sample(*real);
  if (operand >= inst.getNumOperands() || !inst.getOperand(operand).isImm()) return false;
  inst.getOperand(operand).setImm(neutral);
  const auto before = state_->encode(inst);
  inst.getOperand(operand).setImm(value);
  return state_->encode(inst) != before;
}

bool Probe::has_feature(std::string_view name) const {
  return mc::has_feature(state_->machine.subtarget(), name);
}

}  // namespace remir::gcn
