#include "engine/match/branches.h"

#include <algorithm>

#include "engine/match/operands.h"
#include "engine/match/users.h"

namespace remir {
namespace {

bool is_jump(const Function& function, const Instr& instr) {
  return instr.is(kBranch) && instr.is(kBarrier) && instr.operands.size() == 1 &&
         target_of(function, instr) != nullptr;
}

bool is_needed_in(Rewriter& rewriter, const Block& target, const std::vector<Instr*>& skipped, Reg reg) {
  if (reg.is_physical()) return rewriter.physical().is_live_into(target, reg);
  const std::vector<Instr*> users = rewriter.function.users(reg);
  return std::ranges::any_of(users, [&](const Instr* user) { return std::ranges::count(skipped, user) == 0; });
}

}  // namespace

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

const Instr* acts_without_lanes(Rewriter& rewriter, const Instr& branch, const std::vector<Instr*>& skipped) {
  const Function& function = rewriter.function;
  const Block& target = *target_of(function, branch);
  // A PHI tells the two ways apart.
  if (target.first != nullptr && target.first->is(kPhi)) return target.first;
  const Reg mask = rewriter.hooks.lane_mask_register(function.subtarget());
  const auto acts = [&](const Instr* instr) {
    const auto is_mask = [&](PhysRegId reg) { return overlap(rewriter.description, {reg}, mask); };
    const bool is_masked = std::ranges::any_of(instr->info->implicit_uses, is_mask) || instr->is(Common::kCopy);
    const auto is_seen = [&](const Operand& result) {
      const Reg reg = result.is_def() ? really_written(function, *instr, result) : Reg{};
      return reg != Reg{} && !(is_masked && rewriter.hooks.is_per_lane(function, reg)) &&
             !instr->is(Common::kImplicitDef) && is_needed_in(rewriter, target, skipped, reg);
    };
    return instr->is(kHasSideEffects | kCall | kReturn) || instr->is(Common::kInlineAsm) ||
           !instr->info->hidden_defs.empty() || rewriter.hooks.is_pinned(function, *instr) ||
           (instr->is(kMayLoad | kMayStore) && (!is_masked || !rewriter.hooks.rests_without_lanes(*instr))) ||
           std::ranges::any_of(instr->operands, is_seen);
  };
  const auto found = std::ranges::find_if(skipped, acts);
  return found == skipped.end() ? nullptr : *found;
}

}  // namespace remir
