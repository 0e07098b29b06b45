// The checks of a rewrite with several roots: peers, and lines that go because the emit defines their
// results.
#include <fmt/core.h>

#include "engine/match/aliasing.h"
#include "engine/match/users.h"
#include "engine/safety/fate.h"
#include "engine/safety/safe_moves.h"
#include "engine/safety/safety.h"

namespace remir {
namespace {

// Beyond them, some user is taken to be in the way.
constexpr size_t kMostUsersSeen = 256;

bool refuse_write(Match& m, Reg reg, const Instr& obstacle) {
  return refuse_move(m, "moved_write", m.is_explaining ? "a write of " + m.function.register_name(reg) : "",
                     obstacle);
}

// One that stays, of those strictly between two instructions of one block.
const Instr* reader_between(Match& m, const Instr& first, const Instr& second, Reg reg) {
  const auto stays = [&](Instr* reader) {
    return std::ranges::count(m.instrs, reader, &Matched::instr) == 0 || !doom(m, *reader);
  };
  if (reg.is_physical()) {
    Instr* reader = m.rewriter.physical().read_between(first, second, reg);
    while (reader != nullptr && !stays(reader))
      reader = m.rewriter.physical().read_between(*reader, second, reg);
    return reader;
  }
  if (m.function.user_count(reg) > kMostUsersSeen) return &second;
  for (Instr* user : m.function.users(reg)) {
    if (user->block == first.block && user->order > first.order && user->order < second.order && stays(user))
      return user;
  }
  return nullptr;
}

bool write_may_move(Match& m, Reg reg, const Instr& first, const Instr& second) {
  const Instr* obstacle = staying_write_between(m, first, second, reg);
  if (obstacle == nullptr) obstacle = reader_between(m, first, second, reg);
  return obstacle == nullptr || refuse_write(m, reg, *obstacle);
}

// Whether memory, and all else that `line` reads unseen, is for it at `to` as it is where it stands.
bool surroundings_are_same(Match& m, Instr& line, const Instr& to, bool moves) {
  if (&line == &to) return true;
  const auto is_virtual = [](const Operand& operand) { return operand.is_virtual(); };
  const bool is_fixed = line.is(kCall | kPhi) || line.is(Common::kInlineAsm) ||
                        (line.is(kHasSideEffects | kTerminator) && next_real(line) != &to);
  if ((moves && is_fixed) || std::ranges::any_of(line.implicit_operands(), is_virtual) ||
      (line.is(kConvergent) && line.block != to.block))
    return refuse_fixed(m, line);
  if (!side_reads_are_same(m, line, to)) return false;
  if (!line.is(kMayLoad | kMayStore) || line.is(kHasSideEffects) || (!moves && is_invariant_load(line)))
    return true;
  const bool moves_down = m.rewriter.precedes(line, to);
  const Instr& first = moves_down ? line : to;
  const Instr& second = moves_down ? to : line;
  const Reg mask = m.rewriter.hooks.lane_mask_register(m.function.subtarget());
  const Instr* obstacle = memory_obstacle(m.rewriter, line, first, second, moves && line.is(kMayStore),
                                          [&](const Instr& other) { return goes(m, other); });
  if (obstacle == nullptr && moves) obstacle = staying_write_between(m, first, second, mask);
  return obstacle == nullptr || refuse_move(m, line.is(kMayStore) ? "moved_store" : "moved_load",
                                            line.is(kMayStore) ? "a store" : "a load", *obstacle);
}

bool is_taken_over(const Match& m, const Instr& line, const Operand& result) {
  return std::ranges::any_of(m.placed, [&](const Draft* draft) {
    for (int index = 0; index < draft->instr.results; ++index) {
      if (draft->slots[index].writer == &line && draft->operands[index].same_value(result)) return true;
    }
    return false;
  });
}

// For a result that the emit does not define.
bool is_unneeded(Match& m, const Instr& line, Reg reg) {
  const auto covers_it = [&](const Operand& result) {
    return result.is_def() && really_written(m.function, *m.root, result) == reg;
  };
  if (reg.is_physical() && is_reserved(m.function, reg))
    return std::ranges::any_of(m.root->operands, covers_it) &&
           reader_between(m, line, *m.root, reg) == nullptr;
  return serves_only_root(m, line, reg);
}

bool results_may_move(Match& m, const Instr& line) {
  const Instr& site = *m.site;
  const bool moves_up = site.order < line.order;
  for (const Operand& result : line.operands) {
    const Reg reg = result.is_def() ? really_written(m.function, line, result) : Reg{};
    if (reg == Reg{}) continue;
    if (&line != m.root && !is_taken_over(m, line, result)) {
      if (is_unneeded(m, line, reg)) continue;
      return m.refuse("live_result", [&] {
        return describe_users(m.rewriter, line, reg) + ", and the emit does not define it";
      });
    }
    if (&line == &site || (moves_up && is_stable(m.rewriter, reg))) continue;
    if (!write_may_move(m, reg, moves_up ? site : line, moves_up ? line : site)) return false;
  }
  return line.info->hidden_defs.empty() || &line == &site || refuse_fixed(m, line);
}

// Of two lines that write one register, the later one's value must be the last that the emit puts there.
bool results_are_in_order(Match& m) {
  struct Write {
    const Draft* draft;
    const Instr* line;
    Reg reg;
  };
  std::vector<Write> earlier;
  for (const Draft* draft : m.placed) {
    for (size_t index = 0; index < draft->operands.size(); ++index) {
      const Draft::Slot& slot = draft->slots[index];
      const Reg reg = draft->operands[index].reg;
      if (!draft->operands[index].is_def() || !slot.is_stated) continue;
      const Instr* line = slot.writer != nullptr ? slot.writer : m.root;
      for (const Write& other : earlier) {
        const bool is_too_late = other.draft == draft || m.rewriter.precedes(*line, *other.line);
        if (other.line != line && is_too_late && overlap(m.rewriter.description, other.reg, reg))
          return refuse_write(m, reg, *other.line);
      }
      earlier.push_back({draft, line, reg});
    }
  }
  return true;
}

// Above the root, no register is known to be free, and nothing that the root would wait for is done.
bool drafts_may_move_up(Match& m) {
  for (const Matched& line : m.instrs) {
    const Instr& instr = *line.instr;
    const bool moves = &instr == m.root || goes(m, instr);
    if (moves ? instr.annotations != 0 : instr.is(kMayLoad | kMayStore) || edit_of(m, instr) != nullptr)
      return refuse_fixed(m, instr);
  }
  for (const Draft* draft : m.placed) {
    if (!draft->instr.info->hidden_defs.empty() || draft->instr.is(kHasSideEffects | kTerminator | kCall))
      return refuse_fixed(m, *m.root);
    for (size_t index = 0; index < draft->operands.size(); ++index) {
      const Operand& operand = draft->operands[index];
      if (operand.is_def() && operand.is_physical() && draft->slots[index].writer == nullptr &&
          !writes(m.rewriter.description, *m.root, operand.reg))
        return refuse_write(m, operand.reg, *m.root);
      if (operand.is_use() && index >= draft->instr.explicit_count &&
          !read_may_move(m, operand.reg, *m.root, *m.site))
        return false;
    }
  }
  return surroundings_are_same(m, *m.root, *m.site, true) && results_may_move(m, *m.root);
}

bool lines_may_meet(Match& m) {
  for (Instr* line : m.gone) {
    if (!surroundings_are_same(m, *line, *m.site, true) || !results_may_move(m, *line)) return false;
  }
  return (m.site == m.root || drafts_may_move_up(m)) && moves_are_safe(m);
}

bool may_go(Match& m, const Instr& line) {
  if (line.block != m.root->block) return refuse_fixed(m, line);
  return line.annotations == 0 || m.refuse("symbol", [&] {
    return fmt::format("{} at {} is annotated", line.opcode, m.rewriter.line_of(line));
  });
}

}  // namespace

bool roots_are_safe(Match& m) {
  for (const Matched& line : m.instrs) {
    const bool is_merged = goes(m, *line.instr) || line.is_peer || (line.instr == m.root && !m.gone.empty());
    if (is_merged && is_ordered(*line.instr)) {
      return m.refuse("ordered_access", [&] {
        return fmt::format("{} at {} is volatile or atomic", line.instr->opcode,
                           m.rewriter.line_of(*line.instr));
      });
    }
    if (line.is_peer && !goes(m, *line.instr) && !surroundings_are_same(m, *line.instr, *m.root, false))
      return false;
  }
  if (!results_are_in_order(m)) return false;
  if (m.gone.empty()) return moves_are_safe(m);
  if (!std::ranges::all_of(m.gone, [&](const Instr* line) { return may_go(m, *line); })) return false;
  // A load is best issued early. The reason for a refusal is that of the better place.
  Instr* first = *std::ranges::min_element(m.gone, {}, &Instr::order);
  const bool prefers_first = first->is(kMayLoad) && !first->is(kMayStore);
  const std::vector<Instr*> doomed = m.doomed;
  const auto stands_at = [&](bool is_first) {
    m.is_refused = false;
    m.doomed = doomed;
    m.site = is_first ? first : m.root;
    return lines_may_meet(m);
  };
  const bool explains = std::exchange(m.is_explaining, false);
  const bool has_place = stands_at(prefers_first) || stands_at(!prefers_first);
  m.is_explaining = explains;
  return has_place || (explains && stands_at(prefers_first));
}

}  // namespace remir
