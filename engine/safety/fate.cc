#include "engine/safety/fate.h"

#include "engine/match/operands.h"
#include "engine/match/users.h"

namespace remir {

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
  if (std::ranges::count(m.doomed, &producer) != 0) return true;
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
