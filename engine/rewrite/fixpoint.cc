#include <utility>

#include "engine/rewrite/cycle_guard.h"
#include "engine/rewrite/operands.h"
#include "engine/rewrite/strategies.h"

namespace remir {
namespace {

// Past this many, a rewrite's neighbours are left to another whole sweep, so that no rewrite takes time by
// their number.
constexpr size_t kMostNeighbours = 64;

// One sweep tries every instruction. A rewrite sends its neighbours back to the rules at once; an instruction
// whose attempts looked further than its neighbours is tried again as long as anything changes.
class Fixpoint {
 public:
  explicit Fixpoint(RuleRunner& runner)
      : runner_(runner),
        rewriter_(runner.rewriter),
        function_(rewriter_.function),
        sweep_(all_instrs(function_)),
        guard_(function_, sweep_) {}

  void run() {
    while (true) {
      const Function::Checkpoint before = function_.checkpoint();
      for (next_ = 0; next_ < sweep_.size();) {
        work_.push_back(rewriter_.current(sweep_[next_++]));
        while (!work_.empty()) try_next();
      }
      if (function_.checkpoint() == before) return;
      is_whole_sweep_ = std::exchange(needs_whole_sweep_, false);
      sweep_ = is_whole_sweep_ ? all_instrs(function_) : unsettled_;
      unsettled_.clear();
    }
  }

 private:
  void try_next() {
    Instr* instr = work_.back();
    work_.pop_back();
    if (instr == nullptr || instr->block == nullptr) return;
    const Function::Checkpoint before = function_.checkpoint();
    rewriter_.has_looked_far = rewriter_.has_changed_class = false;
    const RuleEntry* rule = runner_.try_rules(*instr);
    if (rule == nullptr) {
      if (rewriter_.has_looked_far) unsettled_.push_back(instr);
      return;
    }
    guard_.count(*rule, *instr);
    needs_whole_sweep_ |= rewriter_.has_changed_class;
    add_neighbours(function_.changes_since(before));
  }

  void add(Instr* instr) {
    const bool is_ahead = ahead_ != nullptr && std::pair(instr->block->index, instr->order) >=
                                                   std::pair(ahead_->block->index, ahead_->order);
    if (!is_ahead && (work_.empty() || work_.back() != instr)) work_.push_back(instr);
  }

  // Also those that see a constant through them.
  void add_users(Reg reg) {
    if (function_.user_count(reg) > neighbours_left_) {
      needs_whole_sweep_ = true;
      return;
    }
    neighbours_left_ -= function_.user_count(reg);
    for (Instr* user : function_.users(reg)) {
      add(user);
      if (passes_constants(*user) && user->results == 1 && user->operands[0].is_virtual())
        add_users(user->operands[0].reg);
    }
  }

  void add_neighbours(const std::vector<Function::Change>& changes) {
    ahead_ = is_whole_sweep_ && next_ < sweep_.size() ? rewriter_.current(sweep_[next_]) : nullptr;
    neighbours_left_ = kMostNeighbours;
    for (const auto& [instr, inserted] : changes) {
      for (const Operand& operand : instr->operands) {
        if (!operand.is_virtual()) continue;
        if (inserted && operand.is_def()) add_users(operand.reg);
        Instr* def =
            inserted || function_.user_count(operand.reg) != 0 ? nullptr : function_.only_def(operand.reg);
        if (def != nullptr) add(def);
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
  std::vector<Instr*> work_;
  std::vector<Instr*> unsettled_;
  const Instr* ahead_ = nullptr;  // from here on, the sweep is yet to come
  size_t neighbours_left_ = 0;
};

}  // namespace

void run_to_fixpoint(RuleRunner& runner) { Fixpoint(runner).run(); }

}  // namespace remir
