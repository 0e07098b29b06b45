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

class BlockWalk {
 public:
  BlockWalk(Rewriter& rewriter, const Instr& branch) : rewriter_(rewriter), branch_(branch) {}

  Block* exit_of(const Block& block) {
    const Function& function = rewriter_.function;
    int count = 0;
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      if (instr->is_debug) continue;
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

  bool is_needed_in(const Block& exit) const {
    return std::ranges::any_of(written_, [&](const Write& write) {
      return is_reserved(rewriter_.function, write.reg) || rewriter_.physical().is_live_into(exit, write.reg);
    });
  }

 private:
  struct Write {
    Reg reg;
    KnownBits bits;
  };

  bool pass(const Instr& instr) {
    if (!is_removable(rewriter_, instr) || instr.is(kMayLoad | kTerminator) ||
        std::ranges::any_of(instr.operands, &Operand::is_virtual))
      return false;
    std::vector<Write> writes;
    for (const Operand& operand : instr.operands) {
      if (operand.is_def()) writes.push_back({operand.reg, BitFinder(rewriter_).result_of(instr, operand.reg, inputs_)});
    }
    written_.insert(written_.end(), writes.begin(), writes.end());
    return true;
  }

  KnownBits read(const Operand& operand, unsigned width) const {
    for (const auto& [reg, bits] : std::views::reverse(written_)) {
      if (!operand.is_reg() || !overlap(rewriter_.description, reg, operand.reg)) continue;
      return reg == operand.reg && width <= bits.width ? extract(bits, 0, width) : KnownBits::any(width);
    }
    return BitFinder(rewriter_).find(branch_, operand, 0, width);
  }

  Rewriter& rewriter_;
  const Instr& branch_;
  std::vector<Write> written_;
  BitFinder::Inputs inputs_ = [this](const Operand& operand, unsigned width) { return read(operand, width); };
};

}  // namespace

Block* decided_exit(Rewriter& rewriter, const Instr& branch, const Block& block) {
  if (std::ranges::any_of(branch.operands, &Operand::is_def)) return nullptr;
  BlockWalk walk(rewriter, branch);
  Block* exit = walk.exit_of(block);
  const bool is_successor = std::ranges::count(block.successors, exit) != 0;
  return is_successor && exit != &block && !walk.is_needed_in(*exit) ? exit : nullptr;
}

}  // namespace remir
