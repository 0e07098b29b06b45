#include "tools/llvm/write_back.h"

#include <fmt/core.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <vector>

#include "engine/base/diagnostic.h"
#include "engine/mir/changed_keys.h"

namespace remir::plugin {
namespace {

using LiveIns = std::vector<llvm::MachineBasicBlock::RegisterMaskPair>;

struct NewBlock {
  const Block* model;
  llvm::MachineBasicBlock* block;
  std::vector<llvm::MachineInstr*> instrs;
  LiveIns live_ins;
};

void check_keys(const Function& model) {
  for (const std::string_view key : changed_keys(model)) {
    if (key != "selected" && key != "noPhis")
      throw InputError(fmt::format("the passes change its '{}', which in a compile is left to LLVM", key));
  }
}

NewBlock plan(const Block& block, FunctionText& text, InstrBuilder& builder) {
  NewBlock planned{&block, text.function.getBlockNumbered(block.number)};
  for (const Instr* instr = block.first; instr != nullptr; instr = instr->next)
    planned.instrs.push_back(instr->is_from_source ? text.instr_at(instr->source) : builder.build(*instr));
  for (const LiveIn& live_in : block.live_ins) {
    uint64_t lanes = UINT64_MAX;
    llvm::StringRef(live_in.lane_mask).getAsInteger(0, lanes);
    planned.live_ins.emplace_back(builder.register_of(live_in.reg), llvm::LaneBitmask(lanes));
  }
  return planned;
}

bool has_same_instrs(const NewBlock& planned) {
  return llvm::equal(planned.instrs, llvm::make_pointer_range(planned.block->instrs()));
}

void drop_others(const NewBlock& planned, const llvm::DenseSet<llvm::MachineInstr*>& staying) {
  for (llvm::MachineInstr& instr : planned.block->instrs()) {
    if (instr.isBundledWithPred()) instr.unbundleFromPred();
  }
  for (llvm::MachineInstr& instr : llvm::make_early_inc_range(planned.block->instrs())) {
    if (staying.contains(&instr)) continue;
    if (instr.shouldUpdateAdditionalCallInfo()) instr.getMF()->eraseAdditionalCallInfo(&instr);
    instr.eraseFromParent();
  }
}

void put_in_order(const NewBlock& planned) {
  auto at = planned.block->instr_begin();
  for (llvm::MachineInstr* instr : planned.instrs) {
    if (at != planned.block->instr_end() && &*at == instr) {
      ++at;
    } else {
      planned.block->insert(at, instr->getParent() == nullptr ? instr : instr->removeFromParent());
    }
  }
}

void bundle(const NewBlock& planned) {
  const Instr* model = planned.model->first;
  for (llvm::MachineInstr* instr : planned.instrs) {
    if (std::exchange(model, model->next)->bundled_with_previous) instr->bundleWithPred();
  }
}

void set_live_ins(const NewBlock& planned) {
  if (llvm::equal(planned.live_ins, planned.block->liveins_dbg())) return;
  planned.block->clearLiveIns();
  for (const auto& live_in : planned.live_ins) planned.block->addLiveIn(live_in);
}

void set_successors(const Function& model, const NewBlock& planned) {
  llvm::MachineBasicBlock& block = *planned.block;
  const auto is_same = [](const Block* own, const llvm::MachineBasicBlock* llvms) {
    return std::cmp_equal(own->number, llvms->getNumber());
  };
  if (std::ranges::equal(planned.model->successors, block.successors(), is_same)) return;
  const std::vector<Function::Edge> edges = model.edges(*planned.model);
  uint64_t total = 0;
  for (const Function::Edge& edge : edges) total += edge.weight.value_or(0);
  while (!block.succ_empty()) block.removeSuccessor(block.succ_begin());
  for (const Function::Edge& edge : edges) {
    block.addSuccessor(block.getParent()->getBlockNumbered(edge.to->number),
                       total == 0
                           ? llvm::BranchProbability::getUnknown()
                           : llvm::BranchProbability::getBranchProbability(edge.weight.value_or(0), total));
  }
  block.normalizeSuccProbs();
}

}  // namespace

void write_back(const Function& model, FunctionText& text, KnownNames& names) {
  check_keys(model);
  InstrBuilder builder(model, text, names);
  std::vector<NewBlock> blocks;
  for (const Block* block : model.blocks()) blocks.push_back(plan(*block, text, builder));
  for (const NewBlock& block : blocks) {
    set_live_ins(block);
    set_successors(model, block);
  }
  std::erase_if(blocks, has_same_instrs);
  llvm::DenseSet<llvm::MachineInstr*> staying;
  for (const NewBlock& block : blocks) staying.insert_range(block.instrs);
  for (const NewBlock& block : blocks) drop_others(block, staying);
  std::ranges::for_each(blocks, put_in_order);
  std::ranges::for_each(blocks, bundle);

  if (model.field("selected") == "true") text.function.getProperties().setSelected();
  if (model.field("noPhis") == "false") text.function.getProperties().resetNoPHIs();
}

}  // namespace remir::plugin
