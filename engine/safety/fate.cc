#include "engine/safety/fate.h"

#include "engine/match/operands.h"
#include "engine/match/users.h"

namespace remir {

namespace {

// The slot in which a draft at the root defines an explicit result of the line, or null.
const Draft::Slot* taker_of(const Match& m, const Instr& line) {
  for (const Draft* draft : m.placed) {
    for (int index = 0; index < draft->instr.results && &m.place_of(*draft) == m.root; ++index) {
      const auto is_it = [&](const Operand& result) { return result.same_value(draft->operands[index]); };
      if (draft->slots[index].writer == &line &&
          std::ranges::any_of(line.operands.first(line.results), is_it))
        return &draft->slots[index];
    }
  }
  return nullptr;
}

// A store or a branch has no result to define, so a new one of its kind stands for it.
bool is_replaced(const Match& m, const Instr& peer) {
  const uint32_t kind = peer.is(kBranch) ? kBranch : kMayStore;
  return peer.results == 0 && peer.is(kind) && std::ranges::any_of(m.placed, [&](const Draft* draft) {
           return &m.place_of(*draft) == m.root && draft->instr.is(kind);
         });
}

}  // namespace

bool settle_fates(Match& m) {
  bool has_several_roots = false;
  for (const Matched& line : std::span(m.instrs).subspan(1)) {
    Instr& instr = *line.instr;
    has_several_roots |= line.is_peer;
    if (const Draft* edit = edit_of(m, instr)) {
      if (line.is_peer && edit->is_unchanged()) std::erase(m.placed, edit);
      continue;
    }
    const Draft::Slot* taker = taker_of(m, instr);
    has_several_roots |= taker != nullptr;
    const bool is_taken = taker != nullptr && !(taker->overwrites && instr.operands[0].is_physical());
    if ((is_taken || (line.is_peer && is_replaced(m, instr))) && &instr != m.root && !goes(m, instr))
      m.gone.push_back(&instr);
  }
  return has_several_roots;
}

bool keeps_values(const Draft& draft) {
  const auto is_same = [](const Operand& first, const Operand& second) { return first.same_value(second); };
  return draft.edited != nullptr && draft.edited->info == draft.instr.info &&
         std::ranges::equal(draft.edited->explicit_operands(), draft.instr.explicit_operands(), is_same);
}

const Draft* edit_of(const Match& m, const Instr& instr) {
  const auto found = std::ranges::find(m.placed, &instr, &Draft::edited);
  return found == m.placed.end() ? nullptr : *found;
}

bool drafts_read(Match& m, const Instr& producer, Reg reg) {
  for (const Draft* draft : m.placed) {
    for (size_t index = 0; index < draft->operands.size(); ++index) {
      const Operand& operand = draft->operands[index];
      if (!operand.is_use() || !overlap(m.rewriter.description, operand.reg, reg)) continue;
      const Instr* reader =
          draft->slots[index].reader != nullptr ? draft->slots[index].reader : &m.place_of(*draft);
      if (reg.is_virtual() || (reader != &producer && m.rewriter.precedes(producer, *reader))) return true;
    }
  }
  return false;
}

bool serves_only_root(Match& m, const Instr& producer, Reg reg) {
  const Users users = users_of(m.rewriter, producer, reg, m.instrs.size() + 2);
  if (users.may_be_more || users.instrs.size() != users.count) return false;
  return std::ranges::all_of(users.instrs, [&](Instr* user) {
    const bool is_matched = std::ranges::count(m.instrs, user, &Matched::instr) != 0;
    return user == m.root ||
           (is_matched && user != &producer && m.rewriter.precedes(producer, *user) && doom(m, *user));
  });
}

bool doom(Match& m, Instr& producer) {
  if (std::ranges::count(m.doomed, &producer) != 0 || goes(m, producer)) return true;
  if (edit_of(m, producer) != nullptr || !is_removable(m.rewriter, producer)) return false;
  for (const Operand& result : producer.operands) {
    if (result.is_def() &&
        (drafts_read(m, producer, result.reg) || !serves_only_root(m, producer, result.reg)))
      return false;
  }
  m.doomed.push_back(&producer);
  return true;
}

}  // namespace remir
