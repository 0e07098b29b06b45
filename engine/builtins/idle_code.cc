#include "engine/builtins/idle_code.h"

#include <algorithm>
#include <ranges>

#include "engine/analysis/timing.h"
#include "engine/builtins/bit_finder.h"
#include "engine/match/branches.h"
#include "engine/match/operands.h"

namespace remir {
namespace {

// Follows what the scalar instructions compute from an empty mask.
class IdleRun {
 public:
  IdleRun(Rewriter& rewriter, const Instr& branch)
      : rewriter_(rewriter),
        function_(rewriter.function),
        branch_(branch),
        mask_{rewriter.hooks.implied_part(function_.subtarget(),
                                          rewriter.hooks.lane_mask_register(function_.subtarget()).id)},
        is_finished_(rewriter.timing() != nullptr && !rewriter.timing()->is_unfinished()) {}

  // False if it has an effect at once.
  bool run(const Instr& instr) {
    const auto is_mask = [&](PhysRegId reg) { return overlap(rewriter_.description, {reg}, mask_); };
    const bool is_masked =
        instr.is(Common::kCopy, Common::kImplicitDef, Common::kKill) ||
        (std::ranges::any_of(instr.info->implicit_uses, is_mask) && rewriter_.hooks.runs_per_lane(instr));
    if ((instr.is(kHasSideEffects) && !really_writes(function_, instr, mask_)) || instr.is(kCall | kReturn) ||
        instr.is(Common::kInlineAsm) || !instr.info->hidden_defs.empty() ||
        rewriter_.hooks.is_pinned(function_, instr) ||
        (instr.is(kMayLoad | kMayStore) && !(is_masked && rewriter_.hooks.rests_without_lanes(instr))))
      return false;
    std::vector<Write> made;
    for (const Operand& result : instr.operands) {
      const Reg reg = result.is_def() ? really_written(function_, instr, result) : Reg{};
      // Until the end, a pass that sees no way round a write would take the other lanes' value for dead.
      if (reg == Reg{} || (is_finished_ && is_masked && rewriter_.hooks.is_per_lane(function_, reg)))
        continue;
      const auto inputs = [&](const Operand& operand, unsigned width) { return now(operand, width); };
      const bool is_followed = reg.is_physical() && !rewriter_.hooks.is_per_lane(function_, reg);
      const KnownBits value = is_followed ? BitFinder(rewriter_).result_of(instr, reg, inputs) : KnownBits();
      if (value.exact() || !is_followed || !leaves_alone(instr, reg)) made.push_back({&instr, reg, value});
    }
    writes_.insert(writes_.end(), made.begin(), made.end());
    return is_as_before(mask_);
  }

  // One whose result the target may tell from what the register held.
  const Instr* seen_writer(const Block& target) {
    const auto is_seen = [&](const Write& write) {
      return write.reg.is_virtual() ||
             (rewriter_.physical().is_live_into(target, write.reg) && !is_as_before(write.reg));
    };
    const auto found = std::ranges::find_if(writes_, is_seen);
    return found == writes_.end() ? nullptr : found->instr;
  }

 private:
  struct Write {
    const Instr* instr;
    Reg reg;
    KnownBits value;
  };

  KnownBits at_branch(const Operand& operand, unsigned width) {
    if (operand.is_reg() && operand.reg == mask_) return KnownBits::of(Value::bits(width, 0));
    return BitFinder(rewriter_).find(branch_, operand, 0, width);
  }

  KnownBits now(const Operand& operand, unsigned width) {
    for (const Write& write : std::views::reverse(writes_)) {
      if (!operand.is_reg() || !overlap(rewriter_.description, write.reg, operand.reg)) continue;
      const bool is_it =
          write.reg == operand.reg && write.value.kind == Value::kBits && write.value.width == width;
      return is_it ? write.value : KnownBits::any(width);
    }
    return at_branch(operand, width);
  }

  // Whether each bit of the result is that bit of the same register, as after an OR with 0.
  bool leaves_alone(const Instr& instr, Reg reg) {
    const unsigned width = function_.bits(Operand::use(reg));
    if (width == 0 || width > kWidestKnown || !reads(rewriter_.description, instr, reg)) return false;
    for (unsigned index = 0; index < 2 * width; ++index) {
      KnownBits given = KnownBits::any(width);
      (index % 2 == 0 ? given.zeros : given.ones) = UInt128{1} << index / 2;
      const KnownBits result =
          BitFinder(rewriter_).result_of(instr, reg, [&](const Operand& operand, unsigned bits) {
            return operand.is_reg() && operand.reg == reg && bits == width ? given : now(operand, bits);
          });
      if (result.width != width || ((result.zeros & given.zeros) | (result.ones & given.ones)) == 0)
        return false;
    }
    return true;
  }

  bool is_as_before(Reg reg) {
    const unsigned width = function_.bits(Operand::use(reg));
    if (width == 0 || width > kWidestKnown) return false;
    const std::optional<Value> before = at_branch(Operand::use(reg), width).exact();
    const std::optional<Value> after = now(Operand::use(reg), width).exact();
    return before && after && before->raw() == after->raw();
  }

  Rewriter& rewriter_;
  const Function& function_;
  const Instr& branch_;
  Reg mask_;
  bool is_finished_;
  std::vector<Write> writes_;
};

}  // namespace

const Instr* acts_without_lanes(Rewriter& rewriter, const Instr& branch, const std::vector<Instr*>& skipped) {
  const Block& target = *target_of(rewriter.function, branch);
  // A PHI tells the two ways apart.
  if (target.first != nullptr && target.first->is(kPhi)) return target.first;
  IdleRun idle(rewriter, branch);
  const auto acting = std::ranges::find_if_not(skipped, [&](const Instr* instr) { return idle.run(*instr); });
  return acting != skipped.end() ? *acting : idle.seen_writer(target);
}

}  // namespace remir
