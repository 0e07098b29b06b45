#include "targets/gcn/cost/disassembly.h"

#include <fmt/core.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "engine/base/diagnostic.h"
#include "targets/gcn/cost/loops.h"
#include "targets/gcn/cost/register_use.h"
#include "targets/gcn/cost/timetable.h"

namespace remir::gcn {
namespace {

struct Decoded {
  uint64_t address;
  int64_t cycles;
  std::optional<uint64_t> target;
  bool goes_on;
};

void add_registers(const mc::Machine& machine, const llvm::MCInst& inst, RegisterUse& use) {
  const auto add = [&](llvm::MCRegister reg) {
    use.add(llvm::StringRef(machine.registers().getName(reg)).lower());
  };
  for (const llvm::MCOperand& operand : inst) {
    if (operand.isReg()) add(operand.getReg());
  }
  const llvm::MCInstrDesc& opcode = machine.instrs().get(inst.getOpcode());
  for (const auto implied : {opcode.implicit_uses(), opcode.implicit_defs()}) {
    for (const llvm::MCPhysReg reg : implied)
      use.has_vcc |= llvm::StringRef(machine.registers().getName(reg)).starts_with("VCC");
  }
}

// Each instruction is a block.
FlowGraph graph_of(const std::vector<Decoded>& code) {
  FlowGraph graph(code.size());
  for (uint32_t index = 0; index < code.size(); ++index) {
    if (code[index].goes_on && index + 1 < code.size()) graph[index].push_back(index + 1);
    const auto target =
        std::ranges::lower_bound(code, code[index].target.value_or(UINT64_MAX), {}, &Decoded::address);
    if (target != code.end()) graph[index].push_back(target - code.begin());
  }
  return graph;
}

}  // namespace

Cost cost_of_code(const Subtarget& subtarget, std::span<const uint8_t> code) {
  const Timetable& timetable = Timetable::of(subtarget);
  const mc::Machine& machine = timetable.machine;
  if (!mc::has_feature(machine.subtarget(), "gfx8-insts"))
    throw InputError("LLVM cannot disassemble code before gfx8; give the dump before amdgpu-asm-printer");
  LLVMInitializeAMDGPUDisassembler();
  const std::unique_ptr<llvm::MCDisassembler> disassembler(
      machine.target().createMCDisassembler(machine.subtarget(), machine.context()));
  std::vector<Decoded> decoded;
  RegisterUse use;
  for (uint64_t at = 0, size = 0; at < code.size(); at += size) {
    llvm::MCInst inst;
    if (disassembler->getInstruction(inst, size, {&code[at], code.size() - at}, at, llvm::nulls()) ==
        llvm::MCDisassembler::Fail)
      throw InputError(fmt::format("there is no {} instruction at byte {}", subtarget.cpu_name, at));
    add_registers(machine, inst, use);
    const llvm::MCInstrDesc& opcode = machine.instrs().get(inst.getOpcode());
    Decoded& each =
        decoded.emplace_back(at, timetable.latency(inst.getOpcode()), std::nullopt, !opcode.isBarrier());
    if (opcode.isBranch() && inst.size() != 0 && inst.getOperand(0).isImm())
      each.target = at + size + (int64_t{4} * static_cast<int16_t>(inst.getOperand(0).getImm()));
  }
  Cost cost{{std::ssize(decoded), std::ssize(code)},
            use.vgprs,
            use.agprs,
            use.sgprs + use.special_sgprs(subtarget)};
  const std::vector<int64_t> weights = loop_weights(graph_of(decoded));
  for (size_t index = 0; index < decoded.size(); ++index)
    cost.work.cycles += decoded[index].cycles * weights[index];
  return cost;
}

}  // namespace remir::gcn
