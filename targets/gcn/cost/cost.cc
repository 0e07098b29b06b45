#include "targets/gcn/cost/cost.h"

#include <llvm/MC/MCInstrInfo.h>

#include <algorithm>
#include <bit>

#include "engine/base/text.h"
#include "engine/mir/target_hooks.h"
#include "targets/gcn/attributes.h"
#include "targets/gcn/calling_convention.h"
#include "targets/gcn/constants.h"
#include "targets/gcn/cost/loops.h"
#include "targets/gcn/cost/occupancy.h"
#include "targets/gcn/cost/register_use.h"
#include "targets/gcn/cost/timetable.h"
#include "targets/gcn/gcn.h"
#include "targets/gcn/register_budget.h"

namespace remir::gcn {
namespace {

constexpr int64_t kWordBytes = 4;

struct Priced {
  Work work;
  bool is_exact = false;
};

int64_t literal_bytes(const Function& function, const Instr& instr) {
  const Subtarget& subtarget = function.subtarget();
  const Table<OperandInfo>& infos = instr.info->operands;
  int64_t bytes = 0;
  for (size_t index = 0; index < infos.size() && index < instr.explicit_count; ++index) {
    const Operand& operand = instr.operands[index];
    const OperandInfo& info = infos[index];
    // An opcode with a constant of its own has room for it already, and for no other.
    if (info.kind == OperandKind::kImmediate && info.type.kind == ValueType::kFloat) return 0;
    if (info.kind != OperandKind::kSource || operand.is_reg()) continue;
    if (operand.is_imm() && is_inline_constant(operand.value, info.type, subtarget)) continue;
    const bool is_long = info.type.element_bits == 64 && subtarget.has("has_long_literals") &&
                         !(operand.is_imm() && fits_literal(operand.value, info.type, Widening::kEither));
    bytes = is_long ? 2 * kWordBytes : kWordBytes;
  }
  const Traits& traits = traits_of(instr);
  return traits.mixes_precision || traits.constants == Constants::kSplat ? 0 : bytes;
}

// Each address after the first has a byte of its own, in whole words.
int64_t address_bytes(const OpcodeInfo& opcode) {
  if (opcode.name.view().find("_nsa_") == std::string_view::npos) return 0;
  const auto is_address = [](const OperandInfo& info) { return info.name.view().starts_with("vaddr"); };
  return (std::ranges::count_if(opcode.operands, is_address) + kWordBytes - 2) / kWordBytes * kWordBytes;
}

// Before allocation, most are coalesced away; one from scalar to vector registers is not.
Work work_of_copy(const Function& function, const Instr& copy) {
  const TargetHooks& hooks = function.subtarget().target->hooks;
  const Operand &to = copy.operands[0], &from = copy.operands[1];
  const bool stays = to.is_physical() && from.is_physical()
                         ? to.reg != from.reg
                         : hooks.is_per_lane(function, to.reg) && !hooks.is_per_lane(function, from.reg);
  const int64_t moves = stays ? (function.bits(to) + 31) / 32 : 0;
  return {moves, moves * kWordBytes, moves};
}

Priced price(const Function& function, const Timetable& timetable, const Instr& instr) {
  if (instr.is_debug || instr.is(Common::kBundle)) return {.is_exact = true};
  if (instr.info == nullptr || instr.is(Common::kInlineAsm)) return {{1, kWordBytes, 1}};
  if (instr.is(Common::kCopy)) return {work_of_copy(function, instr)};
  if (instr.is(kPhi) || instr.is(Common::kRegSequence, Common::kInsertSubreg, Common::kExtractSubreg))
    return {};
  const llvm::MCInstrInfo& opcodes = timetable.machine.instrs();
  if (opcodes.get(instr.info->id).isMetaInstruction() ||
      traits_of(instr).purpose == Purpose::kFallsIntoEpilog)
    return {.is_exact = true};
  std::string_view stands_for = word_of(*instr.info, "encoded_as");
  if (stands_for.empty()) stands_for = word_of(*instr.info, "low_half");
  const OpcodeId id = stands_for.empty() ? instr.info->id : description().find_opcode(stands_for)->id;
  const std::optional<unsigned> real = timetable.reals.find(id);
  const int64_t size = std::max<int64_t>(opcodes.get(real.value_or(id)).getSize(), kWordBytes);
  return {{1, size + literal_bytes(function, instr) + address_bytes(*instr.info),
           timetable.latency(real.value_or(id))},
          real.has_value()};
}

int64_t stated(const Function& function, std::string_view key) {
  return parse_number<int64_t>(function.field(std::string("machineFunctionInfo.").append(key)).value_or(""))
      .value_or(0);
}

void add_registers(const Function& function, Cost& cost) {
  const Subtarget& subtarget = function.subtarget();
  const RegisterUse use = register_use(function);
  cost.vgprs = use.vgprs;
  cost.agprs = use.agprs;
  cost.sgprs = use.sgprs;
  if (is_entry(function)) {
    // The hardware fills these, whether or not they are read.
    cost.vgprs = std::max(cost.vgprs, stated(function, "numWaveDispatchVGPRs"));
    cost.sgprs = std::max(cost.sgprs, stated(function, "numWaveDispatchSGPRs"));
  }
  cost.sgprs += use.special_sgprs(subtarget);
  if (!is_entry(function)) return;
  constexpr int64_t kSgprsDespiteInitBug = 96;
  if (subtarget.has_feature("sgpr-init-bug")) cost.sgprs = kSgprsDespiteInitBug;
  const auto [smallest, largest] = group_sizes(function);
  cost.occupancy = occupancy_of(subtarget, cost,
                                {smallest, largest, stated(function, "ldsSize"), most_waves_asked(function)});
}

}  // namespace

std::string why_not_costed(const Subtarget& subtarget) {
  if (subtarget.target == nullptr || subtarget.target->name() != target().name())
    return "only amdgcn code has a cost";
  return std::has_single_bit(subtarget.cpus) ? "" : "the cost differs between CPUs; name one with --mcpu";
}

Work work_of(const Function& function, const Instr& instr) {
  return price(function, Timetable::of(function.subtarget()), instr).work;
}

std::vector<int64_t> block_weights(const Function& function) {
  FlowGraph graph(function.blocks().size());
  for (const Block* block : function.blocks()) {
    for (const Block* next : block->successors) graph[block->index].push_back(next->index);
  }
  return loop_weights(graph);
}

Cost cost_of(const Function& function) {
  const Timetable& timetable = Timetable::of(function.subtarget());
  const std::vector<int64_t> weights = block_weights(function);
  const int64_t no_op_cycles = timetable.latency(description().find_opcode("S_NOP")->id);
  Cost cost{.is_estimate = function.has_virtual_operands()};
  for (const Block* block : function.blocks()) {
    const int64_t alignment = std::max(block->alignment, 1U),
                  padding = (alignment - (cost.work.bytes % alignment)) % alignment;

    const int64_t weight = std::min(weights[block->index], weights[std::max(block->index, 1U) - 1]);
    cost.work.add({1, kWordBytes, no_op_cycles * weight}, padding / kWordBytes);
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      Priced priced = price(function, timetable, *instr);
      priced.work.cycles *= weights[block->index];
      cost.work.add(priced.work);
      cost.is_estimate |= !priced.is_exact;
    }
  }
  add_registers(function, cost);
  return cost;
}

}  // namespace remir::gcn
