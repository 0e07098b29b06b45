#include "passes/gcn/valu/divergent_flow.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "engine/match/operands.h"
#include "engine/mir/target_hooks.h"

namespace remir::gcn {
namespace {

// The blocks that `edges` lead to from `starts`, these included, without entering `stop`.
std::vector<bool> blocks_reached(size_t count, std::span<Block* const> starts, const Block& stop,
                                 std::pmr::vector<Block*> Block::* edges) {
  std::vector<bool> is_reached(count);
  std::vector<const Block*> waiting(starts.begin(), starts.end());
  while (!waiting.empty()) {
    const Block* block = waiting.back();
    waiting.pop_back();
    if (block == &stop || is_reached[block->index]) continue;
    is_reached[block->index] = true;
    waiting.insert(waiting.end(), (block->*edges).begin(), (block->*edges).end());
  }
  return is_reached;
}

Block* branch_target(const Function& function, const Instr& branch) {
  const auto target = std::ranges::find(branch.operands, Operand::kBlock, &Operand::kind);
  return target == branch.operands.end() ? nullptr : function.block_numbered(target->value);
}

// It sets the first lanes, drops some for good, brings back those that a structured branch has left, or
// puts $exec back itself.
bool parts_no_lanes(const Instr& instr) {
  return instr.opcode == "SI_END_CF" || instr.opcode == "SI_DEMOTE_I1" ||
         instr.opcode.starts_with("SI_KILL_") || instr.opcode.starts_with("SI_INDIRECT_") ||
         instr.opcode.starts_with("SI_INIT_EXEC");
}

}  // namespace

DivergentFlow::DivergentFlow(const Function& function) : is_join_(function.blocks().size()) {
  const Reg exec = function.subtarget().target->hooks.lane_mask_register(function.subtarget());
  for (Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      Block* target = instr->is(kTerminator) ? branch_target(function, *instr) : nullptr;
      if (target != nullptr && instr->opcode == "SI_LOOP") {
        add_loop(*block, *target);
      } else if (target != nullptr && (instr->opcode == "SI_IF" || instr->opcode == "SI_ELSE")) {
        add_branch(*block, *target);
      } else if (writes(function.description(), *instr, exec) && !parts_no_lanes(*instr)) {
        is_structured_ = false;
      }
    }
  }
}

bool DivergentFlow::leaves_loop(const Block& from, const Block& to) const {
  return std::ranges::any_of(loops_,
                             [&](const BlockSet& loop) { return loop[from.index] && !loop[to.index]; });
}

// The ways meet at the target, or past it if the edge to it has been split.
void DivergentFlow::add_branch(const Block& branch, Block& target) {
  const size_t count = is_join_.size();
  const BlockSet taken = blocks_reached(count, branch.successors, target, &Block::successors);
  const BlockSet skipped = blocks_reached(count, std::array{&target}, branch, &Block::successors);
  is_join_[target.index] = true;
  for (size_t index = 0; index < count; ++index) {
    if (taken[index] && skipped[index]) is_join_[index] = true;
  }
}

void DivergentFlow::add_loop(Block& latch, const Block& header) {
  BlockSet loop = blocks_reached(is_join_.size(), std::array{&latch}, header, &Block::predecessors);
  const bool has_side_entry = loop.front();
  if (has_side_entry) is_structured_ = false;
  loop[header.index] = true;
  if (header.predecessors.size() > 2) is_join_[header.index] = true;
  loops_.push_back(std::move(loop));
}

}  // namespace remir::gcn
