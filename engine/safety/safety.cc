#include "engine/safety/safety.h"

#include <fmt/core.h>

#include "engine/analysis/timing.h"
#include "engine/match/users.h"
#include "engine/safety/accesses.h"
#include "engine/safety/apply.h"
#include "engine/safety/control_flow.h"
#include "engine/safety/drafting.h"
#include "engine/safety/fate.h"
#include "engine/safety/legalize.h"
#include "engine/safety/safe_moves.h"

namespace remir {
namespace {

constexpr uint32_t kPlacementFlags = kFrameSetup | kFrameDestroy | kNoMerge | kUnpredictable | kNoConvergent;

bool is_float_arithmetic(const Instr& instr) {
  return (instr.flags & kFastMathFlags) != 0 || instr.is(kFloatArithmetic);
}

void give_flags(Match& m) {
  uint32_t shared = kFastMathFlags;
  bool has_arithmetic = false;
  for (const Matched& line : m.instrs) {
    // An intrinsic may be float arithmetic, for all that its opcode says.
    if (!is_float_arithmetic(*line.instr) && !line.instr->is(kIntrinsic)) continue;
    has_arithmetic = true;
    shared &= line.instr->flags;
  }
  for (Draft* draft : m.placed) {
    if (draft->is_unchanged() && draft->stated_flags == 0) continue;
    Instr& instr = draft->instr;
    const Instr& place = m.place_of(*draft);
    uint32_t flags = draft->stated_flags | (place.flags & kPlacementFlags);
    if (has_arithmetic && is_float_arithmetic(instr)) flags |= shared;
    if (instr.is(kMayRaiseFpException) ? !may_raise(place)
                                       : draft->edited != nullptr && (place.flags & kNoFpException) != 0)
      flags |= kNoFpException;
    instr.flags = flags;
  }
}

bool only_inserts_before_bundle(const Match& m) {
  return m.instrs.size() == 1 && m.root->is(Common::kBundle) && !m.placed.empty() &&
         m.placed.back()->is_unchanged();
}

bool none_is_held(Match& m) {
  if (m.root->in_bundle && only_inserts_before_bundle(m)) return true;
  for (const Matched& line : m.instrs) {
    const Instr& instr = *line.instr;
    if (!instr.in_bundle && !m.rewriter.hooks.is_pinned(m.function, instr)) continue;
    return m.refuse("bundle", [&] {
      return fmt::format("{} at {} is part of a bundle or a scheduled group", instr.opcode,
                         m.rewriter.line_of(instr));
    });
  }
  return true;
}

bool exceptions_are_kept(Match& m) {
  for (const Matched& line : m.instrs) {
    const Instr& instr = *line.instr;
    const auto takes_over = [&](const Draft* draft) {
      return &m.place_of(*draft) == m.root && may_raise(draft->instr);
    };
    if (!may_raise(instr) || (&instr == m.root && std::ranges::any_of(m.placed, takes_over))) continue;
    return m.refuse("fp_exception", [&] {
      return fmt::format("{} at {} may raise an FP exception: it lacks nofpexcept", instr.opcode,
                         m.rewriter.line_of(instr));
    });
  }
  return true;
}

bool symbols_are_kept(Match& m) {
  if (!has_symbol(m.function, *m.root) ||
      std::ranges::any_of(m.placed, [&](const Draft* draft) { return &m.place_of(*draft) == m.root; }))
    return true;
  return m.refuse("symbol",
                  [] { return std::string("no instruction would be left to carry the root's symbol"); });
}

// A pseudo may take the place of another, which shows that something still lowers them.
bool pseudos_get_lowered(Match& m) {
  if (!m.rewriter.may_be_expanded()) return true;
  const Timing* timing = m.rewriter.timing();
  const auto is_pseudo = [&](const Instr& instr) {
    return instr.is(Common::kCopy) ||
           (timing != nullptr && timing->model().role_of(instr) == TimingModel::Role::kUnlowered);
  };
  if (std::ranges::any_of(m.instrs, [&](const Matched& line) { return is_pseudo(*line.instr); })) return true;
  for (const Draft* draft : m.placed) {
    if (!is_pseudo(draft->instr) || is_copy_to_itself(m, *draft)) continue;
    return m.refuse("pseudo", [&] {
      return fmt::format("it may be too late for a {}: the function is allocated and has no COPY",
                         draft->instr.opcode);
    });
  }
  return true;
}

bool changes_something(Match& m) {
  if (m.placed.size() != 1 || !m.gone.empty() || !m.reclassed_registers.empty()) return true;
  const Draft& draft = *m.placed[0];
  const Instr& old = m.place_of(draft);
  const auto same = [](const Operand& first, const Operand& second) { return first.same_value(second); };
  if ((draft.forwards &&
       ((draft.operands[0].is_physical() && draft.operands[0].same_value(draft.operands[1])) ||
        may_elide(m.rewriter, draft.instr))) ||
      &old != m.root || draft.instr.info != old.info ||
      !std::ranges::equal(draft.operands, old.operands, same) || (draft.stated_flags & ~old.flags) != 0) {
    return true;
  }
  return m.refuse("no_change", [] { return std::string("the result is the instruction that is there"); });
}

// It also gives the drafts their flags and memory operands.
bool is_safe(Match& m) {
  const bool has_several_roots = settle_fates(m);
  give_flags(m);
  return changes_something(m) && none_is_held(m) && exceptions_are_kept(m) && accesses_are_kept(m) &&
         plan_control_flow(m) && symbols_are_kept(m) && pseudos_get_lowered(m) && results_are_safe(m) &&
         (has_several_roots ? roots_are_safe(m) : moves_are_safe(m));
}

}  // namespace

bool commit(Match& m) {
  return m.failure.empty() && !m.is_refused && legalize(m) && is_safe(m) && !m.is_dry &&
         apply_if_timing_is_kept(m);
}

}  // namespace remir
