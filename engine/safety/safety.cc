#include "engine/safety/safety.h"

#include <fmt/core.h>

#include <set>

#include "engine/match/users.h"
#include "engine/safety/apply.h"
#include "engine/safety/legalize.h"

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

bool accesses_memory(const Instr& instr) { return instr.is(kMayLoad | kMayStore); }

bool accesses_are_kept(Match& m) {
  const Instr* access = nullptr;
  size_t accesses = 0;
  for (const Matched& line : m.instrs) {
    if (accesses_memory(*line.instr) && accesses++ == 0) access = line.instr;
  }
  size_t made = 0;
  bool is_whole = true;
  for (Draft* draft : m.placed) {
    if (!accesses_memory(draft->instr)) continue;
    // With no memory operand an access may touch anything, which is safe.
    const auto goes_that_way = [&](const MemOperand& memory) {
      return ((memory.flags & MemOperand::kLoad) == 0 || draft->instr.is(kMayLoad)) &&
             ((memory.flags & MemOperand::kStore) == 0 || draft->instr.is(kMayStore));
    };
    if (!draft->has_memory && accesses == 1 && std::ranges::all_of(access->memory, goes_that_way))
      draft->instr.memory = access->memory;
    ++made;
    is_whole = is_whole && std::ranges::equal(draft->instr.memory, m.root->memory, {}, &MemOperand::bits,
                                              &MemOperand::bits);
  }
  // Nothing else can see a register, so an access to one may become a plain move.
  if (made == 0 && find_attribute(m.root->info->attributes, "accesses_registers") != nullptr) return true;
  if (!is_ordered(*m.root) || (made == 1 && is_whole) || std::ranges::any_of(m.placed, &Draft::is_unchanged))
    return true;
  return m.refuse("ordered_access",
                  [] { return std::string("a volatile or atomic access must stay one whole access"); });
}

bool control_flow_is_kept(Match& m) {
  const Instr& root = *m.root;
  const auto has_fixed_place = [](const Instr& instr) { return instr.is(kTerminator | kBarrier | kPhi); };
  if (!has_fixed_place(root) && (root.previous == nullptr || !root.previous->is(kTerminator)) &&
      std::ranges::none_of(m.placed, has_fixed_place, &Draft::instr))
    return true;
  std::set<int64_t> before;
  std::set<int64_t> after;
  const auto add_targets = [](const Instr& instr, std::set<int64_t>& targets) {
    for (const Operand& operand : instr.operands) {
      if (operand.kind == Operand::kBlock && instr.is(kTerminator)) targets.insert(operand.value);
    }
  };
  add_targets(root, before);
  bool follows_terminator = root.previous != nullptr && root.previous->is(kTerminator);
  bool is_misplaced = false;
  bool is_barrier = false;
  for (const Draft* draft : m.placed) {
    const Instr& instr = draft->instr;
    if (&m.place_of(*draft) != &root) continue;
    add_targets(instr, after);
    is_misplaced |= instr.is(kTerminator) ? !root.is(kTerminator)
                                          : follows_terminator || (instr.is(kPhi) && !root.is(kPhi));
    follows_terminator |= instr.is(kTerminator);
    is_barrier |= instr.is(kBarrier);
  }
  // A block that no longer ends in a barrier goes on to the next one.
  const bool now_falls_through = root.next == nullptr && root.is(kBarrier) && root.is(kBranch) && !is_barrier;
  if (now_falls_through && root.block->index + 1 < m.function.blocks().size())
    after.insert(m.function.blocks()[root.block->index + 1]->number);
  if (!is_misplaced && before == after && (root.next == nullptr || !root.is(kBarrier) || is_barrier))
    return true;
  return m.refuse("control_flow", [] {
    return std::string("the block's branches, or the places of its PHIs and terminators, would change");
  });
}

bool symbols_are_kept(Match& m) {
  if (!has_symbol(m.function, *m.root) ||
      std::ranges::any_of(m.placed, [&](const Draft* draft) { return &m.place_of(*draft) == m.root; }))
    return true;
  return m.refuse("symbol",
                  [] { return std::string("no instruction would be left to carry the root's symbol"); });
}

bool changes_something(Match& m) {
  if (m.placed.size() != 1 || !m.reclassed_registers.empty()) return true;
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
  give_flags(m);
  return changes_something(m) && none_is_held(m) && exceptions_are_kept(m) && accesses_are_kept(m) &&
         control_flow_is_kept(m) && symbols_are_kept(m) && results_are_safe(m) && moves_are_safe(m);
}

}  // namespace

bool commit(Match& m) {
  return m.failure.empty() && !m.is_refused && legalize(m) && is_safe(m) && !m.is_dry &&
         apply_if_timing_is_kept(m);
}

}  // namespace remir
