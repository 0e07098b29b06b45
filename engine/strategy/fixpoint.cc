#include <algorithm>
#include <unordered_set>
#include <utility>

#include "engine/match/operands.h"
#include "engine/strategy/cycle_guard.h"
#include "engine/strategy/strategies.h"

namespace remir {
namespace {

// Past this many, a rewrite's neighbours are put off to the end of the sweep, so that no rewrite takes time
// by their number.
constexpr size_t kMostNeighbours = 64;
// Real code rests sooner. After these every other sweep goes upward, or a chain in which each rewrite allows
// the one above it would take a sweep for each link.
constexpr size_t kDownwardSweeps = 16;

bool hands_on_constants(const Instr& instr) {
  return passes_constants(instr) && instr.results == 1 && instr.operands[0].is_virtual();
}

// One sweep tries every instruction. A rewrite sends its neighbours back to the rules at once; an instruction
// whose attempts looked further than its neighbours is tried again as long as anything changes,
// and one that only counted the users of a register, as long as their number does.
class Fixpoint {
 public:
  explicit Fixpoint(RuleRunner& runner)
      : runner_(runner),
        rewriter_(runner.rewriter),
        function_(rewriter_.function),
        sweep_(all_instrs(function_)),
        guard_(function_, sweep_) {
    work_.reserve(kMostNeighbours);
    unsettled_.reserve(sweep_.size());
    unsettled_counts_.reserve(sweep_.size());
  }

  void run() {
    for (size_t sweeps = 1;; ++sweeps) {
      const Function::Checkpoint before = function_.checkpoint();
      for (next_ = 0; next_ < sweep_.size();) {
        const UserCount seen = is_whole_sweep_ ? UserCount{} : counts_[next_];
        Instr* instr = rewriter_.current(sweep_[next_++]);
        if (seen.reg != Reg{} && function_.user_count(seen.reg) == seen.users) {
          if (instr != nullptr) try_later(instr, seen);
          continue;
        }
        if (instr != nullptr && instr->is(kMove)) try_copied_first(*instr);
        try_rules_on(rewriter_.current(instr));
        while (!work_.empty()) try_next();
      }
      try_put_off();
      if (function_.checkpoint() == before) return;
      is_whole_sweep_ = std::exchange(needs_whole_sweep_, false);
      sweep_ = is_whole_sweep_ ? all_instrs(function_) : unsettled_;
      unsettled_.clear();
      counts_ = std::exchange(unsettled_counts_, {});
      const bool was_upward = std::exchange(is_upward_, sweeps >= kDownwardSweeps && !is_upward_);
      if (is_upward_ || (was_upward && !is_whole_sweep_)) {
        std::ranges::reverse(sweep_);
        std::ranges::reverse(counts_);
      }
    }
  }

 private:
  // With no register, any change may matter.
  struct UserCount {
    Reg reg;
    uint32_t users = 0;
  };

  void try_later(Instr* instr, UserCount unless_still) {
    unsettled_.push_back(instr);
    unsettled_counts_.push_back(unless_still);
  }

  // The blocks may be laid out so that a chain of copies is met from its end. Each link would then hand on
  // the users of all the later ones.
  void try_copied_first(Instr& copy) {
    if (copy.results == 0 || !copy.operands[0].is_virtual() ||
        function_.user_count(copy.operands[0].reg) <= kMostNeighbours)
      return;
    Instr* first = &copy;
    while (first->explicit_count == 2 && first->operands[1].is_virtual()) {
      Instr* def = function_.only_def(first->operands[1].reg);
      if (def == nullptr || !def->is(kMove) || def->block->index <= first->block->index) break;
      first = def;
    }
    if (first != &copy) work_.push_back(first);
    while (!work_.empty()) try_next();
  }

  // In rounds, in each of which a register's users are tried once however often it changed.
  void try_put_off() {
    ahead_ = nullptr;
    while (!put_off_.empty()) {
      for (Instr* user : users_of_all(std::exchange(put_off_, {}))) {
        if (Instr* left = rewriter_.current(user)) add(left);
        while (!work_.empty()) try_next();
      }
    }
  }

  // As `add_users` finds them, in the order of the text.
  std::vector<Instr*> users_of_all(std::vector<Reg> registers) const {
    std::vector<Instr*> users;
    std::unordered_set<uint32_t> seen;
    while (!registers.empty()) {
      const Reg reg = registers.back();
      registers.pop_back();
      if (!seen.insert(reg.id).second) continue;
      for (Instr* user : function_.users(reg)) {
        users.push_back(user);
        if (hands_on_constants(*user)) registers.push_back(user->operands[0].reg);
      }
    }
    std::ranges::sort(users, {},
                      [](const Instr* user) { return std::pair(user->block->index, user->order); });
    users.erase(std::unique(users.begin(), users.end()), users.end());
    return users;
  }

  void try_next() {
    Instr* instr = work_.back();
    work_.pop_back();
    try_rules_on(instr);
  }

  void try_rules_on(Instr* instr) {
    if (instr == nullptr || instr->block == nullptr) return;
    const Function::Checkpoint before = function_.checkpoint();
    rewriter_.has_looked_far = rewriter_.has_changed_class = false;
    rewriter_.counted = {};
    const RuleEntry* rule = runner_.try_rules(*instr);
    if (rule == nullptr) {
      // A register that the attempt made is gone again.
      const Reg counted = rewriter_.counted;
      if (rewriter_.has_looked_far || (counted != Reg{} && counted.index() >= function_.register_count())) {
        try_later(instr, {});
      } else if (counted != Reg{}) {
        try_later(instr, {counted, function_.user_count(counted)});
      }
      return;
    }
    guard_.count(*rule, *instr);
    needs_whole_sweep_ |= rewriter_.has_changed_class;
    function_.list_changes_since(before, changes_);
    add_neighbours(changes_);
  }

  void add(Instr* instr) {
    if (is_wide_phi(*instr)) {
      needs_whole_sweep_ = true;
      return;
    }
    const bool is_ahead = ahead_ != nullptr && std::pair(instr->block->index, instr->order) >=
                                                   std::pair(ahead_->block->index, ahead_->order);
    if (!is_ahead && (work_.empty() || work_.back() != instr)) work_.push_back(instr);
  }

  // Also those that see a constant through them.
  void add_users(Reg reg) {
    if (function_.user_count(reg) > neighbours_left_) {
      put_off_.push_back(reg);
      return;
    }
    neighbours_left_ -= function_.user_count(reg);
    function_.for_each_user(reg, [&](Instr* user) {
      add(user);
      if (hands_on_constants(*user)) add_users(user->operands[0].reg);
    });
  }

  // `lost` is an operand of an erased instruction. A register loses its last user only once.
  void add_unread_defs(const Operand& lost) {
    if (Instr* def = function_.only_def(lost.reg)) return add(def);
    if (lost.is_def()) return;
    for (Instr* def : function_.defs(lost.reg)) add(def);
  }

  void add_neighbours(const std::vector<Function::Change>& changes) {
    ahead_ =
        is_whole_sweep_ && !is_upward_ && next_ < sweep_.size() ? rewriter_.current(sweep_[next_]) : nullptr;
    neighbours_left_ = kMostNeighbours;
    for (const auto& [instr, inserted] : changes) {
      for (const Operand& operand : instr->operands) {
        if (!operand.is_virtual()) continue;
        if (inserted && operand.is_def()) add_users(operand.reg);
        if (!inserted && function_.user_count(operand.reg) == 0) add_unread_defs(operand);
      }
    }
    for (size_t index = changes.size(); index-- > 0;) {
      if (changes[index].inserted && changes[index].instr->block != nullptr)
        work_.push_back(changes[index].instr);
    }
  }

  RuleRunner& runner_;
  Rewriter& rewriter_;
  const Function& function_;
  std::vector<Instr*> sweep_;
  CycleGuard guard_;
  size_t next_ = 0;
  bool is_whole_sweep_ = true;
  bool needs_whole_sweep_ = false;
  bool is_upward_ = false;
  std::vector<Instr*> work_;
  std::vector<Function::Change> changes_;  // kept for its storage
  std::vector<Reg> put_off_;               // whose users are yet to be tried
  std::vector<Instr*> unsettled_;
  std::vector<UserCount> counts_, unsettled_counts_;  // beside a partial `sweep_`, and `unsettled_`
  const Instr* ahead_ = nullptr;                      // from here on, the sweep is yet to come
  size_t neighbours_left_ = 0;
};

}  // namespace

void run_to_fixpoint(RuleRunner& runner) { Fixpoint(runner).run(); }

}  // namespace remir
