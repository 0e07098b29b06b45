#include "engine/match/branches.h"

#include <algorithm>

namespace remir {

bool is_jump(const Function& function, const Instr& instr) {
  return instr.is(kBranch) && instr.is(kBarrier) && instr.operands.size() == 1 &&
         target_of(function, instr) != nullptr;
}

Block* block_after(const Function& function, const Block& block) {
  return block.index + 1 < function.blocks().size() ? function.blocks()[block.index + 1] : nullptr;
}

Block* target_of(const Function& function, const Instr& branch) {
  const auto found = std::ranges::find(branch.operands, Operand::kBlock, &Operand::kind);
  return found == branch.operands.end() ? nullptr : function.block_numbered(found->value);
}

Block* only_leads_to(const Function& function, const Block& block) {
  for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
    if (!instr->is_debug && !is_jump(function, *instr)) return nullptr;
  }
  return block.successors.size() == 1 && block.successors[0] != &block ? block.successors[0] : nullptr;
}

size_t phi_input(const Instr& phi, const Block& from) {
  for (size_t index = 1; index + 1 < phi.explicit_count; index += 2) {
    if (phi.operands[index + 1].value == from.number) return index;
  }
  return 0;
}

std::optional<std::vector<Instr*>> skipped_by(Rewriter& rewriter, const Instr& branch) {
  rewriter.has_looked_far = true;
  const Function& function = rewriter.function;
  const Block* target = branch.is(kBranch) && !branch.is(kBarrier) ? target_of(function, branch) : nullptr;
  if (target == nullptr || target->index <= branch.block->index ||
      target->index - branch.block->index > kMostSkipped)
    return std::nullopt;
  std::vector<Instr*> skipped;
  for (const Block* block = branch.block; block != target; block = block_after(function, *block)) {
    const Block* next = block_after(function, *block);
    if (std::ranges::count(block->successors, next) == 0) return std::nullopt;
    for (Instr* at = block == branch.block ? branch.next : block->first; at != nullptr; at = at->next) {
      if (at->is_debug || (is_jump(function, *at) && target_of(function, *at) == next)) continue;
      if (at->info == nullptr || at->is(kBranch | kBarrier) || skipped.size() == kMostSkipped)
        return std::nullopt;
      skipped.push_back(at);
    }
  }
  return skipped;
}

}  // namespace remir
