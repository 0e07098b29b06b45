#pragma once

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

#include <memory>
#include <string_view>

#include "targets/gcn/mc/real_opcodes.h"
#include "targets/mc/machine.h"

namespace remir::gcn {

// Asks MC's encoder and disassembler what one CPU can encode. Opcodes are MC's numbers for those of MIR.
struct Probe {
  explicit Probe(std::string_view cpu, std::string_view features = "")
      : machine("amdgcn--", cpu, features), reals(machine.instrs(), machine.subtarget()) {
    LLVMInitializeAMDGPUDisassembler();
    printer.reset(machine.target().createMCInstPrinter(machine.triple(), 0, machine.asm_info(),
                                                       machine.instrs(), machine.registers()));
    if (mc::has_feature(machine.subtarget(), "gfx8-insts"))
      disassembler.reset(machine.target().createMCDisassembler(machine.subtarget(), machine.context()));
  }

  bool encodes(unsigned opcode) const {
    const auto real = reals.find(opcode);
    return real && exists(*real);
  }

  // Whether the bytes change when the immediate `operand` goes from `neutral` to `value`.
  bool reaches_encoding(unsigned opcode, unsigned operand, int64_t value, int64_t neutral) const {
    const auto real = reals.find(opcode);
    if (!real) return false;
    llvm::MCInst inst = sample(*real);
    if (operand >= inst.getNumOperands() || !inst.getOperand(operand).isImm()) return false;
    inst.getOperand(operand).setImm(neutral);
    const auto before = encode(inst);
    inst.getOperand(operand).setImm(value);
    return encode(inst) != before;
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

  // MC cannot disassemble gfx6 or gfx7, whose CPUs differ by generation alone. A suffix names it.
  bool is_of_early_generation(llvm::StringRef name) const {
    if (name.contains("_gfx6_gfx7")) return true;
    if (name.ends_with("_gfx6")) return !has_gfx7;
    if (name.ends_with("_gfx7") || name.ends_with("_ci")) return has_gfx7;
    return name.ends_with("_si");
  }

  bool exists(unsigned real) const {
    if (disassembler == nullptr) return is_of_early_generation(machine.instrs().getName(real));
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
  bool has_gfx7 = mc::has_feature(machine.subtarget(), "ci-insts");
  std::unique_ptr<llvm::MCInstPrinter> printer;
  std::unique_ptr<llvm::MCDisassembler> disassembler;
};

}  // namespace remir::gcn
