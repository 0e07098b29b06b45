#include "engine/safety/apply.h"

#include "engine/match/operands.h"
#include "engine/match/users.h"
#include "engine/safety/control_flow.h"
#include "engine/safety/drafting.h"
#include "engine/safety/fate.h"
#include "engine/safety/hand_over.h"

namespace remir {
namespace {

// A read that moves down, or a new one, makes the `killed` and `dead` flags on its way untrue.
struct MovedRead {
  Reg reg;
  Instr* from;  // null for a new one
  const Draft* draft;
  Instr* to = nullptr;
};

class Applier {
 public:
  explicit Applier(Match& m) : m_(m), rewriter_(m.rewriter), function_(m.function), root_(*m.root) {}

  void apply() {
    std::erase_if(m_.placed, [&](const Draft* draft) { return is_copy_to_itself(m_, *draft); });
    hand_over(m_);
    for (size_t at = 0; at < m_.placed.size(); ++at) settle_flags(at);
    list_left_behind();
    forget_lost_results(root_);
    for (const Instr* line : m_.gone) forget_moved_results(*line);
    Block* const home = root_.block;
    std::vector<Instr*> copies = replace_root();
    for (Draft* draft : m_.placed) {
      if (&m_.place_of(*draft) != &root_) replace_producer(*draft, *home);
    }
    for (const MovedRead& read : moved_) clear_flags(read);
    for (const Reg reg : hoisted_) rewriter_.clear_kills(reg);
    for (Instr* line : m_.gone) function_.erase(*rewriter_.current(line));
    for (const Matched& line : m_.instrs) {
      if (line.is_peer) share_flags(rewriter_.current(line.instr));
    }
    if (!m_.new_edges.empty() || !m_.lost_edges.empty()) change_edges(m_, *home);
    for (Instr* producer : m_.doomed) {
      if (Instr* left = rewriter_.current(producer)) erase_with_debug_users(rewriter_, *left);
    }
    for (Instr* copy : copies) elide(*rewriter_.current(copy));
    erase_dead(rewriter_, m_.left_behind);
  }

 private:
  bool is_read_later(size_t at, Reg reg) const {
    return std::any_of(m_.placed.begin() + at + 1, m_.placed.end(),
                       [&](const Draft* later) { return reads(rewriter_.description, later->instr, reg); });
  }

  bool is_dead_result(size_t at, size_t index) const {
    const Draft& draft = *m_.placed[at];
    const Operand& result = draft.operands[index];
    if (is_read_later(at, result.reg) || draft.slots[index].overwrites) return false;
    if (std::ranges::count(m_.fresh_registers, result.reg) != 0 || !draft.slots[index].is_stated) return true;
    if (const Instr* line = draft.slots[index].writer;
        line != nullptr && line != &root_ && line != draft.edited) {
      return std::ranges::any_of(line->operands.first(line->results), [&](const Operand& old) {
        return old.same_value(result) && old.has(Operand::kDead);
      });
    }
    bool is_root_result = false;
    for (const Operand& old : root_.operands) {
      if (!old.is_def() || !overlap(rewriter_.description, old.reg, result.reg)) continue;
      if (!old.has(Operand::kDead)) return false;
      is_root_result = true;
    }
    return is_root_result || result.has(Operand::kDead);
  }

  void settle_flags(size_t at) {
    Draft& draft = *m_.placed[at];
    Instr& place = m_.place_of(draft);
    for (size_t index = 0; index < draft.operands.size(); ++index) {
      Operand& operand = draft.operands[index];
      if (!operand.is_reg() || operand.reg == Reg{}) continue;
      Instr* reader = draft.slots[index].reader;
      if (operand.is_def()) {
        operand.flags =
            is_dead_result(at, index) ? operand.flags | Operand::kDead : operand.flags & ~Operand::kDead;
      } else if (m_.site != &root_) {
        operand.flags &= ~Operand::kKilled;
      } else if (reader != &place || is_read_later(at, operand.reg)) {
        operand.flags &= ~Operand::kKilled;
        if (reader != nullptr ? reader != &place && reader != &root_ : is_new_read(place, operand))
          moved_.push_back({operand.reg, reader, &draft});
      }
    }
  }

  // Of a value that neither the replaced instruction reads nor a draft makes.
  bool is_new_read(const Instr& place, const Operand& operand) const {
    const Description& description = rewriter_.description;
    const Reg reg = operand.reg;
    if (operand.has(Operand::kUndef) ||
        (is_described(description, reg) && description.registers[reg.id].is_reserved))
      return false;
    return !reads(description, place, reg) && std::ranges::none_of(m_.placed, [&](const Draft* draft) {
      return writes(description, draft->instr, reg);
    });
  }

  void list_left_behind() const {
    std::vector<Instr*>& candidates = m_.left_behind;
    candidates.assign(m_.constant_makers.rbegin(), m_.constant_makers.rend());
    for (size_t line = m_.instrs.size(); line-- > 0;) {
      Instr& instr = *m_.instrs[line].instr;
      for (const Operand& operand : instr.operands) {
        if (operand.is_use() && operand.is_virtual()) candidates.push_back(function_.only_def(operand.reg));
      }
      if (line != 0) candidates.push_back(&instr);
    }
  }

  void forget_lost_results(const Instr& old) {
    if (!function_.has_debug_instrs()) return;
    for (const Operand& result : old.operands) {
      const auto defines = [&](const Draft* draft) {
        return writes(rewriter_.description, draft->instr, result.reg);
      };
      if (result.is_def() && (&old != &root_ || std::ranges::none_of(m_.placed, defines))) {
        redirect_debug_users(rewriter_, old, result, Operand::use({}));
      }
    }
  }

  // A result that is made further down is not there for the debug instructions on the way.
  void forget_moved_results(const Instr& line) {
    if (!function_.has_debug_instrs()) return;
    for (const Operand& result : line.operands) {
      const auto defines = [&](const Draft* draft) {
        return writes(rewriter_.description, draft->instr, result.reg);
      };
      if (!result.is_def()) continue;
      if (std::ranges::none_of(m_.placed, defines) || (result.is_physical() && m_.site == &root_)) {
        redirect_debug_users(rewriter_, line, result, Operand::use({}));
      } else if (result.is_virtual()) {
        std::vector<Instr*> users = function_.debug_users(result.reg);
        std::erase_if(users, [&](const Instr* user) {
          return user->block != line.block || user->order > m_.site->order;
        });
        rewriter_.redirect(users, result.reg, Operand::use({}));
      }
    }
  }

  // A peer whose result stands for the root's may promise no more than the root did.
  void share_flags(Instr* peer) {
    const uint32_t more = peer == nullptr ? 0 : peer->flags & ~root_.flags & kPromiseFlags;
    const auto is_read = [&](const Operand& result) {
      return result.is_def() && std::ranges::any_of(m_.placed, [&](const Draft* draft) {
               return reads(rewriter_.description, draft->instr, result.reg);
             });
    };
    if (more != 0 && std::ranges::any_of(peer->operands, is_read))
      rewriter_.touch_up(*peer, peer->operands, more);
  }

  Instr& make(Draft& draft) {
    Instr& made = function_.make(draft.instr, draft.operands);
    for (MovedRead& read : moved_) {
      if (read.draft == &draft) read.to = &made;
    }
    return made;
  }

  // Returns the copies that only forward.
  std::vector<Instr*> replace_root() {
    std::vector<Instr*> copies;
    Draft* const main = m_.site == &root_ ? heir_of_root(m_) : nullptr;
    Block& block = *root_.block;
    Instr* after_phis = root_.next;
    while (root_.is(kPhi) && after_phis != nullptr && after_phis->is(kPhi)) after_phis = after_phis->next;
    Instr* before = m_.site;
    for (Draft* draft : m_.placed) {
      if (&m_.place_of(*draft) != &root_) continue;
      if (draft == main) before = root_.next;
      const auto same_flags = [](const Operand& first, const Operand& second) {
        return first.flags == second.flags;
      };
      if (draft == main && draft->is_unchanged() && draft->instr.flags == root_.flags &&
          std::ranges::equal(draft->operands, root_.operands, same_flags))
        continue;
      Instr& made = make(*draft);
      if (draft == main) {
        function_.replace(root_, made);
      } else {
        function_.insert(made, block, root_.is(kPhi) && !made.is(kPhi) ? after_phis : before);
      }
      const Instr* line = draft->forwards ? draft->slots[0].writer : nullptr;
      if (draft->forwards && (writes(rewriter_.description, root_, made.operands[0].reg) ||
                              (line != nullptr && goes(m_, *line))))
        copies.push_back(&made);
    }
    if (main == nullptr) function_.erase(root_);
    return copies;
  }

  void replace_producer(Draft& draft, const Block& home) {
    if (!keeps_values(draft)) forget_lost_results(*draft.edited);
    // A loop that killed the value and then made it anew now reads one value again and again.
    for (const Operand& result : draft.operands) {
      if (result.is_def() && result.is_virtual() && draft.edited->block != &home)
        hoisted_.push_back(result.reg);
    }
    Instr& made = make(draft);
    function_.replace(*draft.edited, made);
    for (MovedRead& read : moved_) {
      if (read.from == draft.edited) read.from = &made;
    }
  }

  // Returns what stands in its place.
  Instr* without_flags(Instr& instr, Reg reg, uint16_t flags) {
    const auto is_stale = [&](const Operand& operand) {
      return operand.has(flags) && overlap(rewriter_.description, operand.reg, reg);
    };
    if (std::ranges::none_of(instr.operands, is_stale)) return &instr;
    std::vector<Operand> operands(instr.operands.begin(), instr.operands.end());
    for (Operand& operand : operands) operand.flags &= is_stale(operand) ? ~flags : ~0;
    return &rewriter_.touch_up(instr, operands);
  }

  void clear_flags(const MovedRead& read) {
    if (read.reg.is_virtual()) {
      Instr* def = read.from == nullptr ? function_.only_def(read.reg) : nullptr;
      if (def != nullptr) without_flags(*def, read.reg, Operand::kDead);
      return rewriter_.clear_kills(read.reg);
    }
    const auto makes_it = [&](const Instr& instr) {
      return std::ranges::any_of(instr.operands, [&](const Operand& result) {
        const Reg written = result.is_def() ? really_written(function_, instr, result) : Reg{};
        return overlap(rewriter_.description, written, read.reg) &&
               (written == read.reg || rewriter_.description.covers(written.id, read.reg.id));
      });
    };
    const Instr* to = rewriter_.current(read.to);
    for (Instr* at = to == nullptr ? nullptr : to->previous; at != nullptr; at = at->previous) {
      const bool is_old_reader = at == rewriter_.current(read.from);
      const bool is_maker = !is_old_reader && makes_it(*at);
      at = without_flags(*at, read.reg,
                         is_maker        ? Operand::kDead
                         : is_old_reader ? Operand::kKilled
                                         : Operand::kKilled | Operand::kDead);
      if (is_old_reader || is_maker) break;
    }
  }

  void elide(Instr& copy) {
    if (!may_elide(rewriter_, copy)) return;
    const Reg from = copy.operands[0].reg;
    const Operand to = Operand::use(copy.operands[1].reg);
    function_.erase(copy);
    rewriter_.clear_kills(to.reg);
    rewriter_.redirect(function_.users(from), from, to);
    rewriter_.redirect(function_.debug_users(from), from, to);
  }

  Match& m_;
  Rewriter& rewriter_;
  Function& function_;
  Instr& root_;
  std::vector<MovedRead> moved_;
  std::vector<Reg> hoisted_;
};

}  // namespace

bool may_elide(Rewriter& rewriter, const Instr& copy) {
  const Function& function = rewriter.function;
  const Operand& result = copy.operands[0];
  const Operand& source = copy.operands[1];
  if (!result.is_virtual() || !source.is_virtual() || result.subreg != 0 || source.subreg != 0 ||
      source.has(Operand::kUndef))
    return false;
  if (result.reg == source.reg || has_symbol(function, copy)) return false;
  const RegisterKind& wanted = function.kind(result.reg);
  const RegisterKind& given = function.kind(source.reg);
  bool may = wanted.name == given.name && wanted.type.text == given.type.text && rewriter.is_ssa() &&
             function.def_count(result.reg) == 1 && is_stable(rewriter, source.reg) &&
             rewriter.bank_of(result.reg) == rewriter.bank_of(source.reg);
  if (may)
    function.for_each_user(result.reg,
                           [&](const Instr* user) { may &= !user->in_bundle && !is_wide_phi(*user); });
  return may;
}

void apply_rewrite(Match& m) { Applier(m).apply(); }

}  // namespace remir
