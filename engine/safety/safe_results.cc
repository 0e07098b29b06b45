#include <fmt/core.h>

#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/safety/fate.h"
#include "engine/safety/safety.h"

namespace remir {
namespace {

// Whether `test` holds for each smallest register that `reg` is made of.
template <class Test>
bool all_atoms(const Description& description, Reg reg, Test test) {
  if (!reg.is_physical() || reg.id >= description.registers.size()) return test(reg);
  bool has_atoms = false;
  for (const SubRegister& part : description.registers[reg.id].parts) {
    if (!description.registers[part.reg].parts.empty()) continue;
    has_atoms = true;
    if (!test(Reg{part.reg})) return false;
  }
  return has_atoms || test(reg);
}

// A rule that states an `implicit-def` answers for it. One that an edit keeps may be mere bookkeeping.
bool states(const Match& m, const Draft& draft, Reg reg, bool counts_bookkeeping) {
  for (size_t index = 0; index < draft.operands.size(); ++index) {
    const Operand& operand = draft.operands[index];
    if (!operand.is_def() || !draft.slots[index].is_stated) continue;
    Reg written = really_written(m.function, draft.instr, operand);
    if (written == Reg{} && (counts_bookkeeping || draft.slots[index].is_new)) written = operand.reg;
    if (overlap(m.rewriter.description, written, reg)) return true;
  }
  return false;
}

bool root_results_are_kept(Match& m) {
  Rewriter& rewriter = m.rewriter;
  for (const Operand& result : m.root->operands) {
    if (!result.is_def() || result.reg == Reg{}) continue;
    const Reg written = really_written(m.function, *m.root, result);
    const auto is_stated = [&](Reg reg) {
      return std::ranges::any_of(
          m.placed, [&](const Draft* draft) { return states(m, *draft, reg, written == Reg{}); });
    };
    const auto is_kept = [&](Reg reg) {
      if (is_stated(reg)) return true;
      return reg.is_virtual() ? m.function.user_count(reg) == 0
                              : !rewriter.physical().is_live_after(*m.root, reg);
    };
    if (all_atoms(rewriter.description, written == Reg{} ? result.reg : written, is_kept)) continue;
    return m.refuse("live_result", [&] {
      return describe_users(rewriter, *m.root, result.reg) + ", and the emit does not define it";
    });
  }
  return true;
}

bool overwrites_nothing(Match& m, size_t at, const Operand& result, bool is_stated) {
  Rewriter& rewriter = m.rewriter;
  const Description& description = rewriter.description;
  const Instr& place = m.place_of(*m.placed[at]);
  const Reg written = really_written(m.function, m.placed[at]->instr, result);
  const Reg reg = written == Reg{} ? result.reg : written;
  const auto is_result = [&](Reg part) {
    const auto hides = [&](PhysRegId hidden) { return overlap(description, {hidden}, part); };
    const auto writes_it = [&](const Operand& old) {
      return old.is_def() &&
             overlap(description, written == Reg{} ? old.reg : really_written(m.function, *m.root, old),
                     part);
    };
    if (std::ranges::none_of(m.root->operands, writes_it) &&
        std::ranges::none_of(m.root->info->hidden_defs, hides))
      return false;
    const auto states_it = [&](const Draft* later) {
      return &m.place_of(*later) == m.root && states(m, *later, part, false);
    };
    return is_stated ||
           (&place == m.root && std::any_of(m.placed.begin() + at + 1, m.placed.end(), states_it));
  };
  if (all_atoms(description, reg, is_result)) return true;
  if (all_atoms(description, reg,
                [&](Reg part) { return is_result(part) || !rewriter.physical().is_live_after(place, part); }))
    return true;
  return m.refuse("live_register", [&] {
    return fmt::format("{} would overwrite {}, which is live after {}", m.placed[at]->instr.opcode,
                       m.function.register_name(reg), rewriter.line_of(place));
  });
}

// In SSA a register has one definition.
bool may_define(Match& m, const Draft& draft, Reg reg, bool is_taken_over) {
  const bool is_result = is_taken_over || writes(m.rewriter.description, *m.root, reg);
  const auto definers = std::ranges::count_if(
      m.placed, [&](const Draft* other) { return writes(m.rewriter.description, other->instr, reg); });
  const bool is_own = draft.edited != nullptr && writes(m.rewriter.description, *draft.edited, reg);
  if ((is_result || is_own || m.function.def_count(reg) == 0) && (definers == 1 || !m.rewriter.is_ssa()))
    return true;
  return m.refuse("redefinition",
                  [&] { return m.function.register_name(reg) + " would have a second definition"; });
}

// A matched line's result that the emit makes again must still be in its register.
bool overwrites_own_value(Match& m, const Draft::Slot& slot, Reg reg) {
  const Instr* other = slot.writer == nullptr || slot.writer == m.root
                           ? nullptr
                           : write_between(m.rewriter, *slot.writer, *m.root, reg);
  return other == nullptr || m.refuse("moved_write", [&] {
    return fmt::format("{} at {} has put another value in {}", other->opcode, m.rewriter.line_of(*other),
                       m.function.register_name(reg));
  });
}

bool new_results_are_safe(Match& m, size_t at) {
  const Draft& draft = *m.placed[at];
  for (size_t index = 0; index < draft.operands.size(); ++index) {
    const Operand& result = draft.operands[index];
    const Draft::Slot& slot = draft.slots[index];
    if (!result.is_def() || !slot.is_new || result.reg == Reg{}) continue;
    const bool is_taken_over = slot.writer != nullptr && goes(m, *slot.writer) &&
                               std::ranges::any_of(slot.writer->operands, [&](const Operand& old) {
                                 return old.is_def() && old.same_value(result);
                               });
    if (slot.overwrites && !is_taken_over) {
      if (!overwrites_own_value(m, slot, result.reg)) return false;
      continue;
    }
    if (result.is_virtual() ? !may_define(m, draft, result.reg, is_taken_over)
                            : !is_taken_over && !overwrites_nothing(m, at, result, slot.is_stated))
      return false;
  }
  const bool is_same_opcode = draft.edited != nullptr && draft.edited->info == draft.instr.info;
  const bool is_deliberate = std::ranges::any_of(draft.slots, &Draft::Slot::overwrites);
  return is_same_opcode || is_deliberate ||
         std::ranges::all_of(draft.instr.info->hidden_defs, [&](PhysRegId reg) {
           return overwrites_nothing(m, at, Operand::def({reg}), false);
         });
}

// If an edit changes what a producer computes, nothing else may see it.
bool edited_producer_is_private(Match& m, const Draft& draft) {
  const Instr& producer = *draft.edited;
  if (std::ranges::count(m.placed, &producer, &Draft::edited) > 1) {
    return m.refuse("redefinition", [] { return std::string("an instruction is edited twice"); });
  }
  if (keeps_values(draft)) return true;
  for (const Operand& result : producer.operands) {
    if (!result.is_def() || result.reg == Reg{}) continue;
    const bool is_lost =
        !writes(m.rewriter.description, draft.instr, result.reg) && drafts_read(m, producer, result.reg);
    if (!is_lost && serves_only_root(m, producer, result.reg)) continue;
    return m.refuse("other_users", [&] {
      return describe_users(m.rewriter, producer, result.reg) + ", and the edit would change it";
    });
  }
  return true;
}

}  // namespace

bool results_are_safe(Match& m) {
  for (size_t at = 0; at < m.placed.size(); ++at) {
    const Draft& draft = *m.placed[at];
    if (&m.place_of(draft) != m.root && !edited_producer_is_private(m, draft)) return false;
    if (!new_results_are_safe(m, at)) return false;
  }
  return root_results_are_kept(m);
}

}  // namespace remir
