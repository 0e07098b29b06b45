#include "engine/rewrite/strategies.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/rewrite/legality.h"
#include "engine/rewrite/operands.h"

namespace remir {
namespace {

// The users of a register with more are left to the next sweep, so that no rewrite takes time by their
// number.
constexpr uint32_t kMostUsersToRevisit = 32;

std::vector<Instr*> all_instrs(const Function& function) {
  std::vector<Instr*> instrs;
  for (const Block* block : function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) instrs.push_back(instr);
  }
  return instrs;
}

// Ends a step whose rules never come to rest.
class CycleGuard {
 public:
  CycleGuard(const Function& function, const std::vector<Instr*>& instrs) : function_(function) {
    for (const Instr* instr : instrs) limit_ += 8 + 2 * instr->explicit_count;
  }

  void count(const RuleEntry& rule, const Instr& root) {
    if (++count_ + kRemembered > limit_) last_.push_back(rule.name);
    if (count_ < limit_) return;
    throw InputError(function_.file(), root.source,
                     fmt::format("the rules do not come to rest after {} rewrites in '{}'; one lap is: {}",
                                 count_, function_.name(), lap()));
  }

  void take_back(size_t rewrites) { count_ -= rewrites; }

 private:
  static constexpr size_t kRemembered = 96;

  std::string lap() const {
    size_t period = 1;
    while (period < last_.size() / 3 && !std::equal(last_.begin() + period, last_.end(), last_.begin()))
      ++period;
    std::string text;
    for (size_t index = 0; index <= period; ++index)
      text += fmt::format("{}{}", index == 0 ? "" : " -> ", last_[index]);
    return text;
  }

  const Function& function_;
  size_t limit_ = 1000;
  size_t count_ = 0;
  std::vector<std::string_view> last_;
};

// What a rewrite may have made ready, the new instructions last. The sweep will come to those past `swept`
// anyway.
void add_neighbours(const Function& function, Function::Checkpoint before, const Instr* swept,
                    std::vector<Instr*>& work) {
  const auto is_ahead = [&](const Instr* user) {
    return swept != nullptr && swept->block != nullptr &&
           std::pair(user->block->index, user->order) >= std::pair(swept->block->index, swept->order);
  };
  const std::vector<Function::Change> changes = function.changes_since(before);
  for (const auto& [instr, inserted] : changes) {
    for (const Operand& operand : instr->operands) {
      if (!operand.is_virtual() || operand.is_def() != inserted) continue;
      const uint32_t users = function.user_count(operand.reg);
      if (users == 0 || users > (inserted ? kMostUsersToRevisit : 1)) continue;
      for (Instr* user : function.users(operand.reg)) {
        if (!is_ahead(user) && user != changes.back().instr) work.push_back(user);
      }
    }
  }
  for (size_t index = changes.size(); index-- > 0;) {
    if (changes[index].inserted && changes[index].instr->block != nullptr && !is_ahead(changes[index].instr))
      work.push_back(changes[index].instr);
  }
}

// The instructions whose rewrite has led to one that is left illegal, with that reason. It would again, so
// many values that feed one long chain do not each walk down it.
using DeadEnds = std::unordered_map<const Instr*, Diagnostic>;

// One rewrite of a `spread` step, with all that follows from it.
class Spread {
 public:
  Spread(RuleRunner& runner, CycleGuard& guard, DeadEnds& dead_ends)
      : runner_(runner),
        rewriter_(runner.rewriter),
        function_(rewriter_.function),
        guard_(guard),
        dead_ends_(dead_ends) {}

  void run(Instr& root) {
    PassRun& run = rewriter_.run;
    const Function::Checkpoint before = function_.checkpoint();
    // The set is one rewrite to a bisection, since a part of it is illegal.
    const uint64_t left = std::exchange(run.rewrites_left, std::numeric_limits<uint64_t>::max());
    std::optional<Diagnostic> failure;
    try {
      follow(root);
    } catch (const RefusedError& error) {
      failure = error.diagnostics().front();
    }
    run.rewrites_left = fired_.empty() || failure ? left : left - 1;
    if (!failure) return;
    rewriter_.roll_back(before);
    guard_.take_back(fired_.size());
    for (size_t at = visits_[at_hand_].cause; at != kNoCause; at = visits_[at].cause)
      dead_ends_.emplace(visits_[at].instr, *failure);
    for (const std::string_view rule : fired_) {
      if (--run.fired[rule] == 0) run.fired.erase(rule);
    }
    if (run.observer != nullptr) run.observer->rolled_back(function_, fired_.size(), failure->message);
    failure->severity = Severity::kWarning;
    failure->message =
        fmt::format("the rewrite at {} was taken back: {}", rewriter_.line_of(root), failure->message);
    run.warnings.push_back(std::move(*failure));
  }

 private:
  static constexpr size_t kNoCause = SIZE_MAX;
  struct Visit {
    Instr* instr;
    size_t cause;  // the visit whose rewrite led here
  };

  void follow(Instr& root) {
    visits_.push_back({&root, kNoCause});
    if (!rewrite(root)) return;
    std::vector<size_t> unchanged;
    for (at_hand_ = 1; at_hand_ < visits_.size(); ++at_hand_) {
      Instr* user = rewriter_.current(visits_[at_hand_].instr);
      if (user != nullptr && !rewrite(*user)) unchanged.push_back(at_hand_);
    }
    std::unordered_set<const Instr*> checked;
    for (const size_t visit : unchanged) {
      Instr* user = rewriter_.current(visits_[at_hand_ = visit].instr);
      if (user != nullptr && checked.insert(user).second) require_legal(*user);
    }
  }

  bool rewrite(Instr& root) {
    const Function::Checkpoint before = function_.checkpoint();
    const RuleEntry* rule = runner_.try_rules(root);
    if (rule == nullptr) return false;
    fired_.push_back(rule->name);
    guard_.count(*rule, root);
    if (const auto known = dead_ends_.find(&root); known != dead_ends_.end())
      throw RefusedError(std::vector{known->second});
    for (const Reg reg : runner_.reclassed_registers()) {
      add(function_.users(reg));
      if (function_.def_count(reg) > 1) add(function_.defs(reg));
    }
    for (const auto& [instr, inserted] : function_.changes_since(before)) {
      if (!inserted || instr->block == nullptr) continue;
      add({instr});
      for (const Operand& result : instr->operands) {
        if (!result.is_def() || result.has(Operand::kDead) || !result.is_physical() ||
            rewriter_.physical().is_live_before(*instr, result.reg))
          continue;
        add(rewriter_.physical().readers_after(*instr, result.reg, SIZE_MAX).instrs);
      }
    }
    return true;
  }

  void add(const std::vector<Instr*>& users) {
    for (Instr* user : users) visits_.push_back({user, at_hand_});
  }

  void require_legal(Instr& user) {
    // The classes of inline assembly's operands are in its constraints.
    const bool is_unknown = user.info == nullptr || user.opcode.starts_with("INLINEASM");
    const std::optional<Illegal> illegal =
        is_unknown ? Illegal{"opcode", fmt::format("the operands of {} are not known", user.opcode)}
                   : find_illegal(rewriter_, user, {}, true);
    if (!illegal) return;
    const std::string why = runner_.why_not(user);
    throw RefusedError(function_.file(), user.source,
                       why.empty() ? illegal->reason : fmt::format("{} ({})", illegal->reason, why));
  }

  RuleRunner& runner_;
  Rewriter& rewriter_;
  Function& function_;
  CycleGuard& guard_;
  DeadEnds& dead_ends_;
  std::vector<Visit> visits_;
  size_t at_hand_ = 0;
  std::vector<std::string_view> fired_;
};

}  // namespace

void run_once(RuleRunner& runner, bool bottom_up) {
  std::vector<Instr*> instrs = all_instrs(runner.rewriter.function);
  if (bottom_up) std::ranges::reverse(instrs);
  for (Instr* original : instrs) {
    if (Instr* instr = runner.rewriter.current(original)) runner.try_rules(*instr);
  }
  runner.rewriter.cells.connect(runner.rewriter);
}

void run_to_fixpoint(RuleRunner& runner) {
  Rewriter& rewriter = runner.rewriter;
  const Function& function = rewriter.function;
  std::vector<Instr*> sweep = all_instrs(function);
  CycleGuard guard(function, sweep);
  std::vector<Instr*> work;
  while (true) {
    const Function::Checkpoint before_sweep = function.checkpoint();
    for (size_t next = 0; next < sweep.size();) {
      work.push_back(rewriter.current(sweep[next++]));
      while (!work.empty()) {
        Instr* instr = work.back();
        work.pop_back();
        const Function::Checkpoint before = function.checkpoint();
        const RuleEntry* rule =
            instr == nullptr || instr->block == nullptr ? nullptr : runner.try_rules(*instr);
        if (rule == nullptr) continue;
        guard.count(*rule, *instr);
        add_neighbours(function, before, next < sweep.size() ? rewriter.current(sweep[next]) : nullptr, work);
      }
    }
    if (function.checkpoint() == before_sweep) return;
    sweep = all_instrs(function);
  }
}

void run_spread(RuleRunner& runner) {
  const std::vector<Instr*> instrs = all_instrs(runner.rewriter.function);
  CycleGuard guard(runner.rewriter.function, instrs);
  DeadEnds dead_ends;
  for (Instr* original : instrs) {
    Instr* instr = runner.rewriter.current(original);
    if (instr != nullptr && !runner.is_out_of_rewrites()) Spread(runner, guard, dead_ends).run(*instr);
  }
}

void finish_selection(Rewriter& rewriter) {
  Function& function = rewriter.function;
  const std::vector<Instr*> instrs = all_instrs(function);
  // Only a bisection or a test of one rule leaves some.
  if (std::ranges::any_of(instrs, [](const Instr* instr) { return instr->opcode.starts_with("G_"); })) return;
  bool was_generic = false;
  for (uint32_t index = 0; index < function.register_count(); ++index) {
    const Reg reg = Reg::of_virtual(index);
    const RegisterKind kind = function.kind(reg);
    if (kind.type.text == 0 && kind.reg_class != kNoClass) continue;
    const ClassId reg_class = class_of(rewriter, Operand::use(reg));
    const Instr* def = function.only_def(reg);
    if (reg_class == kNoClass && def != nullptr && kind.type.text != 0) {
      throw InputError(function.file(), def->source,
                       fmt::format("no register class holds {}, of type {}", function.register_name(reg),
                                   function.text(kind.type.text)));
    }
    if (reg_class == kNoClass) continue;
    function.set_kind(reg, function.kind_of_class(reg_class));
    was_generic = true;
  }
  if (was_generic || function.field("regBankSelected") == "true") function.set_field("selected", "true");
}

}  // namespace remir
