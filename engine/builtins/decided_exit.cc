#include "engine/builtins/decided_exit.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <vector>

#include "engine/builtins/bit_finder.h"
#include "engine/match/branches.h"
#include "engine/match/operands.h"
#include "engine/match/users.h"

namespace remir {
namespace {

constexpr int kMostPassed = 8;
constexpr size_t kMostWrites = 256;

class BlockWalk {
 public:
  BlockWalk(Rewriter& rewriter, const Instr& branch) : rewriter_(rewriter), branch_(branch) {}

  Block* exit_of(const Block& block) {
    const Function& function = rewriter_.function;
    int count = 0;
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      if (instr->is_debug) continue;
      if (instr->is(kPhi)) {
        if (!pass_phi(*instr)) return nullptr;
        continue;
      }
      if (++count > kMostPassed || instr->info == nullptr || instr->in_bundle) return nullptr;
      if (!instr->is(kBranch)) {
        if (!pass(*instr)) return nullptr;
        continue;
      }
      const std::optional<bool> jumps =
          is_jump(function, *instr) ? true : BitFinder(rewriter_).jumps(*instr, inputs_);
      if (!jumps || std::ranges::any_of(instr->operands, &Operand::is_def)) return nullptr;
      if (*jumps) return target_of(function, *instr);
    }
    return block_after(function, block);
  }

  bool is_needed_in(const Block& block, const Block& exit) const {
    return std::ranges::any_of(written_, [&](const Write& write) {
      if (write.reg.is_virtual()) return has_user_past(block, exit, write.reg);
      return is_reserved(rewriter_.function, write.reg) || rewriter_.physical().is_live_into(exit, write.reg);
    });
  }

 private:
  struct Write {
    Reg reg;
    KnownBits bits;
  };

  // A PHI that takes it on another way out of the block is none.
  bool has_user_past(const Block& block, const Block& exit, Reg reg) const {
    const Function& function = rewriter_.function;
    if (function.def_count(reg) != 1 || function.user_count(reg) > kMostPassed) return true;
    return std::ranges::any_of(function.users(reg), [&](const Instr* user) {
      if (!user->is(kPhi)) return user->block != &block || user->order <= function.only_def(reg)->order;
      const size_t input = phi_input(*user, block);
      return user->block == &exit || input == 0 || user->operands[input].reg != reg ||
             std::ranges::count(user->operands, reg, &Operand::reg) != 1;
    });
  }

  bool pass_phi(const Instr& phi) {
    const size_t input = phi_input(phi, *branch_.block);
    const unsigned width = rewriter_.function.bits(phi.operands[0]);
    if (input == 0 || written_.size() == kMostWrites) return false;
    written_.push_back(
        {phi.operands[0].reg, width <= kWidestKnown ? at_branch(phi.operands[input], width) : KnownBits()});
    return true;
  }

  bool pass(const Instr& instr) {
    if (!is_removable(rewriter_, instr) || instr.is(kMayLoad | kTerminator)) return false;
    std::vector<Write> writes;
    for (const Operand& operand : instr.operands) {
      if (!operand.is_def()) continue;
      if (operand.subreg != 0) return false;
      writes.push_back({operand.reg, BitFinder(rewriter_).result_of(instr, operand.reg, inputs_)});
    }
    written_.insert(written_.end(), writes.begin(), writes.end());
    return true;
  }

  KnownBits read(const Operand& operand, unsigned width) const {
    for (const auto& [reg, bits] : std::views::reverse(written_)) {
      if (!operand.is_reg() || !overlap(rewriter_.description, reg, operand.reg)) continue;
      return reg == operand.reg && operand.subreg == 0 && width <= bits.width ? extract(bits, 0, width)
                                                                              : KnownBits::any(width);
    }
    return at_branch(operand, width);
  }

  // Of a lane mask only a constant is known.
  KnownBits at_branch(const Operand& operand, unsigned width) const {
    const std::optional<uint64_t> constant = constant_of(rewriter_, branch_, operand, width);
    return constant ? KnownBits::of(Value::bits(width, *constant))
                    : BitFinder(rewriter_).find(branch_, operand, 0, width);
  }

  Rewriter& rewriter_;
  const Instr& branch_;
  std::vector<Write> written_;
  BitFinder::Inputs inputs_ = [this](const Operand& operand, unsigned width) { return read(operand, width); };
};

}  // namespace

Block* decided_exit(Rewriter& rewriter, const Instr& branch, const Block& block) {
  // A block keeps a way in, or its PHIs would have no input.
  if (block.predecessors.size() < 2 || std::ranges::any_of(branch.operands, &Operand::is_def)) return nullptr;
  BlockWalk walk(rewriter, branch);
  Block* exit = walk.exit_of(block);
  const bool is_successor = std::ranges::count(block.successors, exit) != 0;
  return is_successor && exit != &block && !walk.is_needed_in(block, *exit) ? exit : nullptr;
}

}  // namespace remir
