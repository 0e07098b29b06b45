#include <algorithm>
#include <vector>

#include "engine/match/registry.h"
#include "targets/r600/frame.h"

namespace remir::r600 {
namespace {

bool copies_id(const Instr& instr) {
  if (instr.opcode != "COPY" || instr.operands.size() != 2 || !instr.operands[0].is_virtual()) return false;
  const auto place = gpr_place(instr.operands[1].reg);
  return place && place->index < kFirstCell;
}

bool is_live_in(const Function& function, const Block& block, Reg id) {
  return std::ranges::any_of(block.live_ins, [&](const LiveIn& live_in) {
    return function.description().covers(live_in.reg.id, id.id);
  });
}

void receive(Function& function, Instr& copy) {
  Block& entry = *function.blocks()[0];
  const Reg id = copy.operands[1].reg;
  if (is_live_in(function, *copy.block, id)) return;
  if (copy.block != &entry) {
    function.erase(copy);
    function.insert(function.make(copy, copy.operands), entry, entry.first);
  }
  if (!function.tracks_liveness() || is_live_in(function, entry, id)) return;
  std::vector<LiveIn> live_ins = entry.live_ins;
  live_ins.push_back({id});
  function.set_live_ins(entry, std::move(live_ins));
}

// Selection reads an id where its intrinsic stood. LLVM wants that read in the entry block, of a live-in.
void declare_ids(Function& function, PassRun& /*run*/) {
  std::vector<Instr*> copies;
  std::vector<bool> is_written(function.description().unit_count);
  for (const Block* block : function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (copies_id(*instr) && function.only_def(instr->operands[0].reg) == instr) copies.push_back(instr);
      for (const Operand& result : instr->operands) {
        if (!result.is_def() || !result.is_physical() ||
            result.reg.id >= function.description().registers.size())
          continue;
        for (const uint16_t unit : function.description().registers[result.reg.id].units)
          is_written[unit] = true;
      }
    }
  }
  for (Instr* copy : copies) {
    if (!is_written[function.description().registers[copy->operands[1].reg.id].units[0]])
      receive(function, *copy);
  }
}

}  // namespace

void add_live_ids(Registry& registry) {
  registry.add({"r600-declare-ids", "Makes live-ins of the work item's ids that a kernel reads.", "r600",
                declare_ids});
}

}  // namespace remir::r600
