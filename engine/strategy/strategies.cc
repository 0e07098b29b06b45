#include "engine/strategy/strategies.h"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "engine/match/operands.h"
#include "engine/safety/legality.h"
#include "engine/strategy/cycle_guard.h"

namespace remir {
namespace {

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
  // A user with more waits until all others are done, or it would be tried whole for each operand that
  // changes.
  static constexpr int kMostOperandsAtOnce = 128;
  struct Visit {
    Instr* instr;
    size_t cause;  // the visit whose rewrite led here
  };

  void follow(Instr& root) {
    visits_.push_back({&root, kNoCause});
    if (!rewrite(root)) return;
    std::vector<size_t> unchanged;
    for (at_hand_ = 1; at_hand_ < visits_.size() || add_put_off(); ++at_hand_) {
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
    for (Instr* user : users)
      (user->explicit_count > kMostOperandsAtOnce ? put_off_ : visits_).push_back({user, at_hand_});
  }

  // Each of them once; whether there are any.
  bool add_put_off() {
    std::unordered_set<const Instr*> seen;
    for (const Visit& visit : std::exchange(put_off_, {})) {
      if (seen.insert(rewriter_.current(visit.instr)).second) visits_.push_back(visit);
    }
    return !seen.empty();
  }

  void require_legal(Instr& user) {
    // The classes of inline assembly's operands are in its constraints.
    const bool is_unknown = user.info == nullptr || user.is(Common::kInlineAsm);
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
  std::vector<Visit> visits_, put_off_;
  size_t at_hand_ = 0;
  std::vector<std::string_view> fired_;
};

}  // namespace

std::vector<Instr*> all_instrs(const Function& function) {
  std::vector<Instr*> instrs;
  instrs.reserve(function.instr_count());
  for (const Block* block : function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) instrs.push_back(instr);
  }
  return instrs;
}

void run_once(RuleRunner& runner, bool bottom_up) {
  std::vector<Instr*> instrs = all_instrs(runner.rewriter.function);
  if (bottom_up) std::ranges::reverse(instrs);
  GrowthGuard guard(runner.rewriter.function);
  for (Instr* original : instrs) {
    Instr* instr = runner.rewriter.current(original);
    if (const RuleEntry* rule = instr == nullptr ? nullptr : runner.try_rules(*instr))
      guard.check(*rule, *instr);
  }
  runner.rewriter.cells.connect(runner.rewriter);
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
  if (std::ranges::any_of(instrs, [](const Instr* instr) {
        return instr->is(kGeneric) || (instr->info == nullptr && instr->common() >= Common::kGenericPhi);
      }))
    return;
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
