#include "engine/mir/live_in_inference.h"

#include <algorithm>
#include <set>
#include <vector>

#include "engine/mir/function_state.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

class BlockInference {
 public:
  BlockInference(const Function& function, std::set<PhysRegId>& live_ins)
      : function_(function), description_(function.description()), live_ins_(live_ins) {}

  void step(const Instr& instr) {
    for (const Operand& operand : instr.operands) {
      if (operand.is_physical() && operand.is_use() && !operand.has(Operand::kUndef)) read(operand.reg);
    }
    for (const Operand& operand : instr.operands) {
      if (!operand.is_physical() || !operand.is_def() || operand.reg.id >= description_.registers.size())
        continue;
      const Table<uint16_t>& units = description_.registers[operand.reg.id].units;
      written_.insert(units.begin(), units.end());
    }
  }

  // Of a register that was written in part, the largest other parts are live in.
  void read(Reg reg) {
    if (reg.id >= description_.registers.size()) return;
    const RegisterInfo& info = description_.registers[reg.id];
    if (info.is_reserved || function_.subtarget().target->hooks.is_reserved(function_, reg.id)) return;
    if (is_unwritten(reg.id)) return add(reg.id);
    for (const SubRegister& part : info.parts) {
      if (is_unwritten(part.reg) && description_.registers[part.reg].smallest_class != kNoClass)
        add(part.reg);
    }
  }

 private:
  bool is_unwritten(PhysRegId reg) const {
    return std::ranges::none_of(description_.registers[reg].units,
                                [&](uint16_t unit) { return written_.contains(unit); });
  }

  void add(PhysRegId reg) {
    if (std::ranges::any_of(live_ins_, [&](PhysRegId other) { return description_.covers(other, reg); }))
      return;
    std::erase_if(live_ins_, [&](PhysRegId other) { return description_.covers(reg, other); });
    live_ins_.insert(reg);
  }

  const Function& function_;
  const Description& description_;
  std::set<PhysRegId>& live_ins_;
  std::set<uint16_t> written_;
};

}  // namespace

void infer_live_ins(Function& function) {
  if (function.subtarget().target == nullptr) return;
  const std::span<Block* const> blocks = function.blocks();
  std::vector<std::set<PhysRegId>> inferred(blocks.size());
  std::vector<Block*> work(blocks.begin(), blocks.end());
  while (!work.empty()) {
    const Block& block = *work.back();
    work.pop_back();
    if (!function.state().block_texts[block.index].live_in_lines.empty()) continue;
    std::set<PhysRegId> live_ins = inferred[block.index];
    BlockInference inference(function, live_ins);
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      if (!instr->is_debug) inference.step(*instr);
    }
    for (const Block* successor : block.successors) {
      for (const LiveIn& live_in : successor->live_ins) inference.read(live_in.reg);
      for (const PhysRegId reg : inferred[successor->index]) inference.read({reg});
    }
    if (live_ins == inferred[block.index]) continue;
    inferred[block.index] = std::move(live_ins);
    work.insert(work.end(), block.predecessors.begin(), block.predecessors.end());
  }
  for (Block* block : blocks) {
    std::vector<LiveIn> live_ins;
    for (const PhysRegId reg : inferred[block->index]) live_ins.push_back({{reg}});
    if (!live_ins.empty()) function.set_live_ins(*block, std::move(live_ins));
  }
}

}  // namespace remir
