#include "engine/rewrite/apply.h"

#include "engine/rewrite/operands.h"
#include "engine/rewrite/users.h"

namespace remir {
namespace {

// A read that moves down makes the kills on its way untrue.
struct MovedRead {
  Reg reg;
  Instr* from;
  Instr* to;
};

class Applier {
 public:
  explicit Applier(Match& m) : m_(m), rewriter_(m.rewriter), function_(m.function), root_(*m.root) {}

  void apply() {
    std::erase_if(m_.placed, [](const Draft* draft) {
      return draft->forwards && draft->operands[0].is_physical() &&
             draft->operands[0].same_value(draft->operands[1]);
    });
    for (size_t at = 0; at < m_.placed.size(); ++at) settle_flags(at);
    std::vector<Instr*> candidates = left_behind();
    forget_lost_results(root_);
    std::vector<Instr*> copies = replace_root();
    for (Draft* draft : m_.placed) {
      if (&m_.place_of(*draft) != &root_) replace_producer(*draft);
    }
    for (const MovedRead& read : moved_) clear_kills(read);
    for (Instr* producer : m_.doomed) {
      if (Instr* left = rewriter_.current(producer)) erase_with_debug_users(rewriter_, *left);
    }
    for (Instr* copy : copies) elide(*rewriter_.current(copy));
    erase_dead(rewriter_, std::move(candidates));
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
      } else if (reader != &place || is_read_later(at, operand.reg)) {
        operand.flags &= ~Operand::kKilled;
        if (reader != nullptr && reader != &place && reader != &root_)
          moved_.push_back({operand.reg, reader, &place});
      }
    }
  }

  std::vector<Instr*> left_behind() const {
    std::vector<Instr*> candidates;
    candidates.reserve(m_.constant_makers.size() + 8 * m_.instrs.size());
    candidates.assign(m_.constant_makers.rbegin(), m_.constant_makers.rend());
    for (size_t line = m_.instrs.size(); line-- > 0;) {
      Instr& instr = *m_.instrs[line].instr;
      for (const Operand& operand : instr.operands) {
        if (operand.is_use() && operand.is_virtual()) candidates.push_back(function_.only_def(operand.reg));
      }
      if (line != 0) candidates.push_back(&instr);
    }
    return candidates;
  }

  void forget_lost_results(const Instr& old) {
    for (const Operand& result : old.operands) {
      const auto defines = [&](const Draft* draft) {
        return writes(rewriter_.description, draft->instr, result.reg);
      };
      if (result.is_def() && (&old != &root_ || std::ranges::none_of(m_.placed, defines))) {
        redirect_debug_users(rewriter_, old, result, Operand::use({}));
      }
    }
  }

  bool gives_first_result(const Draft& draft) const {
    return root_.results != 0 && draft.instr.results != 0 && draft.operands[0].same_value(root_.operands[0]);
  }

  // The draft that takes the root's line, or null.
  Draft* heir() const {
    Draft* found = nullptr;
    for (Draft* draft : m_.placed) {
      if (&m_.place_of(*draft) != &root_ || (root_.is(kPhi) && !draft->instr.is(kPhi))) continue;
      if (draft->edited != nullptr) return draft;
      if (found == nullptr || !gives_first_result(*found)) found = draft;
    }
    return found;
  }

  Instr& make(Draft& draft, bool is_heir) {
    const Instr& place = m_.place_of(draft);
    Instr& instr = draft.instr;
    instr.source = place.source;
    instr.debug_location = place.debug_location;
    instr.annotations = is_heir ? place.annotations : "";
    instr.debug_number =
        gives_first_result(draft) || (is_heir && root_.results == 0) ? root_.debug_number : "";
    return function_.make(instr, draft.operands);
  }

  // Returns the copies that only forward.
  std::vector<Instr*> replace_root() {
    std::vector<Instr*> copies;
    Draft* const main = heir();
    Block& block = *root_.block;
    Instr* after_phis = root_.next;
    while (root_.is(kPhi) && after_phis != nullptr && after_phis->is(kPhi)) after_phis = after_phis->next;
    Instr* before = &root_;
    for (Draft* draft : m_.placed) {
      if (&m_.place_of(*draft) != &root_) continue;
      if (draft == main) before = root_.next;
      const auto same_flags = [](const Operand& first, const Operand& second) {
        return first.flags == second.flags;
      };
      if (draft == main && draft->is_unchanged() && draft->instr.flags == root_.flags &&
          std::ranges::equal(draft->operands, root_.operands, same_flags))
        continue;
      Instr& made = make(*draft, draft == main);
      if (draft == main) {
        function_.replace(root_, made);
      } else {
        function_.insert(made, block, root_.is(kPhi) && !made.is(kPhi) ? after_phis : before);
      }
      if (draft->forwards && writes(rewriter_.description, root_, made.operands[0].reg))
        copies.push_back(&made);
    }
    if (main == nullptr) function_.erase(root_);
    return copies;
  }

  void replace_producer(Draft& draft) {
    forget_lost_results(*draft.edited);
    Instr& made = make(draft, true);
    function_.replace(*draft.edited, made);
    for (MovedRead& read : moved_) {
      if (read.from == draft.edited) read.from = &made;
    }
  }

  void clear_kills(const MovedRead& read) {
    if (read.reg.is_virtual()) return rewriter_.clear_kills(read.reg);
    // The root is gone by now, and the value's last reader is at its place: clear up to the next write.
    for (Instr* at = rewriter_.current(read.from); at != nullptr; at = at->next) {
      const auto kills = [&](const Operand& operand) {
        return operand.has(Operand::kKilled) && overlap(rewriter_.description, operand.reg, read.reg);
      };
      const bool is_last = at->source.data() == read.to->source.data() && at != rewriter_.current(read.from);
      if (std::ranges::any_of(at->operands, kills)) {
        std::vector<Operand> operands(at->operands.begin(), at->operands.end());
        for (Operand& operand : operands) operand.flags &= kills(operand) ? ~Operand::kKilled : ~0;
        at = &rewriter_.touch_up(*at, operands);
      }
      if (is_last) break;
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
};

}  // namespace

bool may_elide(Rewriter& rewriter, const Instr& copy) {
  const Function& function = rewriter.function;
  const Operand& result = copy.operands[0];
  const Operand& source = copy.operands[1];
  if (!result.is_virtual() || !source.is_virtual() || result.subreg != 0 || source.subreg != 0 ||
      source.has(Operand::kUndef))
    return false;
  if (result.reg == source.reg) return false;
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
