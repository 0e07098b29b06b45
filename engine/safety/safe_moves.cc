#include "engine/safety/safe_moves.h"

#include <fmt/core.h>

#include "engine/analysis/effects.h"
#include "engine/match/aliasing.h"
#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/safety/fate.h"

namespace remir {
namespace {

bool refuse_read(Match& m, Reg reg, const Instr& writer) {
  return refuse_move(m, "moved_read", m.is_explaining ? "a read of " + m.function.register_name(reg) : "",
                     writer);
}

// The constant to which `write` sets a field of the mode, if its opcode's `mode_value` says so and `like`
// sets the same field.
std::optional<uint64_t> mode_setting(Rewriter& rewriter, const Instr& write, const Instr& like) {
  const Attribute* value =
      write.info == nullptr ? nullptr : find_attribute(write.info->attributes, "mode_value");
  const int index = value == nullptr || write.info != like.info ? -1 : write.info->operand_index(value->word);
  for (int other = 0; index >= 0 && other < write.explicit_count; ++other) {
    if (other != index && !write.operands[other].same_value(like.operands[other])) return std::nullopt;
  }
  return index < 0 ? std::nullopt : constant_of(rewriter, write, write.operands[index], 32);
}

// Whether the writes of the mode between the two change one field and put it back, as a division's do.
bool mode_is_restored(Rewriter& rewriter, const Instr& first, const Instr& second, Reg mode) {
  constexpr int kMostWrites = 256;
  if (mode != rewriter.hooks.mode_register() || first.block != second.block) return false;
  const Instr* before = rewriter.physical().last_write_before(first, mode);
  const std::optional<uint64_t> value =
      before == nullptr ? std::nullopt : mode_setting(rewriter, *before, *before);
  const Instr* write = &second;
  for (int count = 0; value && count < kMostWrites; ++count) {
    write = rewriter.physical().last_write_before(*write, mode);
    if (write == before) return true;
    const std::optional<uint64_t> set = mode_setting(rewriter, *write, *before);
    if (!set || (count == 0 && set != value)) return false;
  }
  return false;
}

// The `implicit-def $exec` of a copy keeps llc from moving it, and writes nothing.
bool changes(const Match& m, const Instr& instr, Reg reg) {
  const bool may_keep_books = instr.is(Common::kCopy) && reg.is_physical() && is_reserved(m.function, reg);
  return may_keep_books ? really_writes(m.function, instr, reg) : writes(m.rewriter.description, instr, reg);
}

}  // namespace

bool refuse_move(Match& m, std::string_view label, std::string_view what, const Instr& obstacle) {
  return m.refuse(label, [&] {
    return fmt::format("{} would move past {} at {}", what, obstacle.opcode, m.rewriter.line_of(obstacle));
  });
}

bool refuse_fixed(Match& m, const Instr& instr) {
  return m.refuse("side_effects", [&] {
    return fmt::format("{} at {} must run where it stands", instr.opcode, m.rewriter.line_of(instr));
  });
}

const Instr* staying_write_between(Match& m, const Instr& first, const Instr& second, Reg reg) {
  const Instr* writer = write_between(m.rewriter, first, second, reg);
  if (writer == nullptr || first.block != second.block || !goes(m, *writer)) return writer;
  const Instr* above = staying_write_between(m, first, *writer, reg);
  return above != nullptr ? above : staying_write_between(m, *writer, second, reg);
}

bool read_may_move(Match& m, Reg reg, Instr& from, const Instr& to) {
  Rewriter& rewriter = m.rewriter;
  if (&from == &to || reg == Reg{}) return true;
  const bool moves_down = &to == m.root || rewriter.precedes(from, to);
  if (is_stable(rewriter, reg)) {
    if (!reg.is_virtual() || (moves_down && !from.is(kPhi)) || to.is(kPhi)) return true;
    const Instr* def = m.function.only_def(reg);
    if (def != nullptr && rewriter.precedes(*def, to)) return true;
    return m.refuse("moved_read", [&] {
      return fmt::format("{} is not yet defined at {}", m.function.register_name(reg), rewriter.line_of(to));
    });
  }
  if (to.is(kPhi)) return refuse_read(m, reg, to);
  if (reg.is_physical() && from.block != to.block && !is_reserved(m.function, reg)) {
    return m.refuse("moved_read", [&] {
      return fmt::format("a read of {} would move to another block", m.function.register_name(reg));
    });
  }
  const Instr& first = moves_down ? from : to;
  const Instr& second = moves_down ? to : from;
  const Instr* writer = staying_write_between(m, first, second, reg);
  if (writer != nullptr && !mode_is_restored(rewriter, first, second, reg))
    return refuse_read(m, reg, *writer);
  if (!changes(m, first, reg) || (moves_down && doom(m, from))) return true;
  return refuse_read(m, reg, first);
}

bool side_reads_are_same(Match& m, Instr& from, const Instr& to) {
  Rewriter& rewriter = m.rewriter;
  const Reg mask = rewriter.hooks.lane_mask_register(m.function.subtarget());
  for (const Operand& operand : from.operands) {
    const bool counts = operand.has(Operand::kImplicit) ||
                        (operand.is_physical() && overlap(rewriter.description, operand.reg, mask));
    if (counts && operand.is_use() && !operand.has(Operand::kUndef) &&
        !read_may_move(m, operand.reg, from, to))
      return false;
  }
  for (const PhysRegId reg : from.info->hidden_uses) {
    if (!read_may_move(m, {reg}, from, to)) return false;
  }
  const bool is_copy_into_lanes = from.results == 1 && from.info->implicit_uses.empty() &&
                                  rewriter.hooks.is_per_lane(m.function, from.operands[0].reg);
  return !is_copy_into_lanes || read_may_move(m, mask, from, to);
}

namespace {

bool work_may_move(Match& m, Instr& from, const Instr& to) {
  if (!side_reads_are_same(m, from, to)) return false;
  if (from.is(kHasSideEffects | kMayStore | kCall | kTerminator) || is_ordered(from) ||
      (from.is(kConvergent) && from.block != to.block))
    return refuse_fixed(m, from);
  if (!from.is(kMayLoad)) return true;
  const bool moves_down = &to == m.root;
  if (to.is(kPhi) || (!moves_down && (from.block != to.block || to.is(kMayStore))))
    return refuse_move(m, "moved_load", "a load", to);
  const Instr* store = is_invariant_load(from)
                           ? nullptr
                           : memory_obstacle(m.rewriter, from, moves_down ? from : to, moves_down ? to : from,
                                             false, [](const Instr&) { return false; });
  return store == nullptr || refuse_move(m, "moved_load", "a load", *store);
}

// In SSA, the lanes that a move leaves out are undefined, so the mask does not matter to a reader of its
// source: unless the source is uniform and a loop sets it anew after a lane has left.
bool only_moves_values(Match& m, const Instr& producer) {
  const bool gathers = producer.is(Common::kRegSequence, Common::kInsertSubreg, Common::kImplicitDef);
  if ((!gathers && move_source(producer) < 0) || !producer.operands[0].is_virtual()) return false;
  if (!m.rewriter.hooks.is_per_lane(m.function, producer.operands[0].reg)) return true;
  return std::ranges::all_of(producer.explicit_operands().subspan(1), [&](const Operand& source) {
    if (!source.is_reg()) return true;
    const Instr* def = source.is_virtual() ? m.function.only_def(source.reg) : nullptr;
    return def != nullptr &&
           (m.rewriter.hooks.is_per_lane(m.function, source.reg) || !m.rewriter.may_be_in_cycle(*def->block));
  });
}

// Whether the drafts do its work over again, in place of reading its result.
bool is_looked_through(Match& m, const Instr& producer) {
  const auto takes_input = [&](const Draft* draft) {
    return std::ranges::count(draft->slots, &producer, &Draft::Slot::reader) != 0;
  };
  return std::ranges::any_of(m.placed, takes_input) ||
         std::ranges::none_of(producer.operands, [&](const Operand& result) {
           return result.is_def() && drafts_read(m, producer, result.reg);
         });
}

bool computes_with_mask(const Match& m, const Instr& instr, Reg mask) {
  return std::ranges::any_of(instr.operands, [&](const Operand& operand) {
    return operand.is_use() && operand.is_physical() && overlap(m.rewriter.description, operand.reg, mask) &&
           !(operand.has(Operand::kImplicit) && m.rewriter.hooks.runs_per_lane(instr));
  });
}

// If a line looks at all lanes of the mask, the rule counts on one mask even for a producer that stays.
bool have_one_mask(Match& m) {
  const Reg mask = m.rewriter.hooks.lane_mask_register(m.function.subtarget());
  const auto sees_all_lanes = [&](const Matched& line) { return computes_with_mask(m, *line.instr, mask); };
  if (m.instrs.size() == 1 || std::ranges::none_of(m.instrs, sees_all_lanes)) return true;
  return std::ranges::all_of(std::span(m.instrs).subspan(1), [&](const Matched& line) {
    Instr& instr = *line.instr;
    const bool is_per_lane =
        instr.results != 0 && m.rewriter.hooks.is_per_lane(m.function, instr.operands[0].reg);
    return is_per_lane || !reads(m.rewriter.description, instr, mask) ||
           read_may_move(m, mask, instr, *m.root);
  });
}

bool root_may_move_up(Match& m, const Draft& draft) {
  Instr& producer = *draft.edited;
  if (m.root->is(kPhi) || producer.is(kPhi)) return refuse_move(m, "moved_read", "the edit", producer);
  if (!work_may_move(m, *m.root, producer)) return false;
  for (size_t index = 0; index < draft.operands.size(); ++index) {
    const Reg reg = draft.operands[index].reg;
    const bool moves_up = draft.slots[index].is_new || writes(m.rewriter.description, *m.root, reg);
    if (!draft.operands[index].is_def() || !moves_up || is_stable(m.rewriter, reg)) continue;
    const Instr* obstacle = reg.is_virtual() || producer.block != m.root->block
                                ? m.root
                                : write_between(m.rewriter, producer, *m.root, reg);
    if (obstacle == nullptr) obstacle = m.rewriter.physical().read_between(producer, *m.root, reg);
    // The root's other inputs are read after the edited producer too.
    const auto still_reads = [&](const Draft* later) {
      return later != &draft && std::ranges::count(later->slots, m.root, &Draft::Slot::reader) != 0 &&
             reads(m.rewriter.description, later->instr, reg);
    };
    if (obstacle == nullptr && !writes(m.rewriter.description, producer, reg) &&
        std::ranges::any_of(m.placed, still_reads))
      obstacle = m.root;
    if (obstacle != nullptr)
      return refuse_move(m, "moved_write",
                         m.is_explaining ? "a write of " + m.function.register_name(reg) : "", *obstacle);
  }
  return true;
}

// Whether it issues together with the next instruction: the flag that its `group_end` names is clear.
bool joins_next(const Draft& draft) {
  const Attribute* flag = find_attribute(draft.instr.info->attributes, "group_end");
  const int index = flag == nullptr ? -1 : draft.instr.info->operand_index(flag->word);
  return index >= 0 && draft.operands[index].value == 0;
}

// The earlier draft at the root that last writes `reg`, and the index of that operand. A group reads before
// it writes.
std::pair<const Draft*, size_t> earlier_write(const Match& m, size_t at, Reg reg) {
  while (at > 0 && joins_next(*m.placed[at - 1])) --at;
  while (at-- > 0) {
    const Draft& earlier = *m.placed[at];
    for (size_t index = 0; &m.place_of(earlier) == m.root && index < earlier.operands.size(); ++index) {
      if (earlier.operands[index].is_def() &&
          overlap(m.rewriter.description, earlier.operands[index].reg, reg))
        return {&earlier, index};
    }
  }
  return {nullptr, 0};
}

// A draft may read a producer's result that no matched instruction reads.
const Instr* overwriter_of_result(Match& m, Reg reg, const Instr& place) {
  if (is_stable(m.rewriter, reg)) return nullptr;
  for (const Matched& line : std::span(m.instrs).subspan(1)) {
    const Instr& producer = *line.instr;
    const auto is_it = [&](const Operand& result) {
      return overlap(m.rewriter.description, result.reg, reg);
    };
    if (goes(m, producer) || std::ranges::none_of(producer.operands.first(producer.results), is_it) ||
        !m.rewriter.precedes(producer, place))
      continue;
    if (const Instr* writer = write_between(m.rewriter, producer, place, reg)) return writer;
  }
  return nullptr;
}

// The line that goes though it gave the value that the slot means, or null.
const Instr* lost_source(Match& m, const Draft::Slot& slot, Reg reg) {
  if (slot.reader == nullptr && slot.writer != nullptr) return goes(m, *slot.writer) ? slot.writer : nullptr;
  const Instr* last = nullptr;
  for (const Instr* line : m.gone) {
    if (really_writes(m.function, *line, reg) && (last == nullptr || line->order > last->order) &&
        m.rewriter.precedes(*line, slot.reader != nullptr ? *slot.reader : *m.root))
      last = line;
  }
  return last;
}

bool lost_read_is_safe(Match& m, size_t at, size_t index, const Instr& source) {
  const Draft& draft = *m.placed[at];
  const Operand& operand = draft.operands[index];
  const auto [writer, written] = earlier_write(m, at, operand.reg);
  const bool is_unnamed = draft.slots[index].reader == nullptr && draft.slots[index].writer == nullptr;
  // An implicit operand takes what the line itself found there.
  const bool is_safe = writer == nullptr ? is_unnamed && index >= draft.instr.explicit_count &&
                                               reads(m.rewriter.description, source, operand.reg)
                                         : writer->operands[written].reg == operand.reg &&
                                               (is_unnamed ? writer->slots[written].is_stated
                                                           : writer->slots[written].writer == &source);
  return (is_safe && &m.place_of(draft) == m.root) || m.refuse("undefined_read", [&] {
    return fmt::format("{} reads {} from {} at {}, which goes", draft.instr.opcode,
                       m.function.register_name(operand.reg), source.opcode, m.rewriter.line_of(source));
  });
}

bool read_is_safe(Match& m, size_t at, size_t index) {
  Rewriter& rewriter = m.rewriter;
  const Draft& draft = *m.placed[at];
  const Draft::Slot& slot = draft.slots[index];
  const Reg reg = draft.operands[index].reg;
  if (const Instr* source = m.gone.empty() ? nullptr : lost_source(m, slot, reg))
    return lost_read_is_safe(m, at, index, *source);
  Instr& place = m.site_of(draft);
  const bool is_implicit = index >= draft.instr.explicit_count;
  const auto [writer, written] =
      &m.place_of(draft) == m.root && (slot.reader == nullptr || !is_stable(rewriter, reg))
          ? earlier_write(m, at, reg)
          : std::pair<const Draft*, size_t>();
  if (writer != nullptr) {
    const int moved = move_source(writer->instr);
    if (moved >= 0 && reg.is_physical() && writer->operands[moved].same_value(writer->operands[0]))
      return true;
    const bool wants_old =
        is_implicit ? !writer->slots[written].is_stated && reads(rewriter.description, *m.root, reg)
                    : slot.reader != nullptr &&
                          (slot.writer == nullptr || slot.writer != writer->slots[written].writer);
    return !wants_old || m.refuse("overwritten_input", [&] {
      return fmt::format("{} overwrites {} before {} reads it", writer->instr.opcode,
                         m.function.register_name(reg), draft.instr.opcode);
    });
  }
  if (slot.reader != nullptr) return read_may_move(m, reg, *slot.reader, place);
  if (const Instr* other = overwriter_of_result(m, reg, place)) return refuse_read(m, reg, *other);
  const auto defines = [&](const Draft* other) {
    return other != &draft && &m.place_of(*other) != m.root &&
           writes(rewriter.description, other->instr, reg);
  };
  bool is_defined = std::ranges::any_of(m.placed, defines);
  if (reg.is_virtual()) {
    is_defined = is_defined || m.rewriter.cells.is_touched() || draft.instr.is(kPhi) ||
                 (m.function.def_count(reg) != 0 && m.function.only_def(reg) != m.root);
  } else {
    is_defined = is_defined || slot.is_stated || is_stable(rewriter, reg) || is_reserved(m.function, reg) ||
                 reads(rewriter.description, place, reg);
  }
  if (!is_defined)
    return m.refuse("undefined_read", [&] {
      return fmt::format("{} reads {}, which nothing here defines", draft.instr.opcode,
                         m.function.register_name(reg));
    });
  return is_implicit || read_may_move(m, reg, *m.root, place);
}

}  // namespace

bool moves_are_safe(Match& m) {
  for (size_t at = 0; at < m.placed.size(); ++at) {
    const Draft& draft = *m.placed[at];
    for (size_t index = 0; index < draft.operands.size(); ++index) {
      const Operand& operand = draft.operands[index];
      if (operand.is_use() && operand.reg != Reg{} && !operand.has(Operand::kUndef) &&
          !read_is_safe(m, at, index))
        return false;
    }
    if (&m.place_of(draft) != m.root && !root_may_move_up(m, draft)) return false;
  }
  for (const Matched& line : std::span(m.instrs).subspan(1)) {
    Instr& producer = *line.instr;
    if (line.is_peer || goes(m, producer) || edit_of(m, producer) != nullptr ||
        !is_looked_through(m, producer) || only_moves_values(m, producer))
      continue;
    if (!work_may_move(m, producer, *m.root)) return false;
  }
  return have_one_mask(m);
}

}  // namespace remir
