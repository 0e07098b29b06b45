#include "tools/remir/cost/rewrite_cost.h"

#include <unordered_map>

#include "engine/match/observer.h"
#include "engine/session/verify.h"

namespace remir {
namespace {

// A rule is charged with all that changed since the last one fired.
class Meter : public FunctionObserver, public RewriteObserver {
 public:
  Meter(Function& function, RewriteCost& cost)
      : function_(function), cost_(cost), weights_(gcn::block_weights(function)) {
    for (const Block* block : function.blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) count(*instr);
    }
    function.add_observer(*this);
  }
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter() override { function_.remove_observer(*this); }

  void inserted(Instr& instr) override { change_.add(count(instr)); }
  void erasing(Instr& instr) override { change_.add(counted_[&instr], -1); }

  bool wants_near_misses() const override { return false; }
  void fired(const Function& /*function*/, const Instr& /*root*/, const RuleEntry& rule,
             std::span<const Function::Change> /*changes*/) override {
    if (!rule.refuses) cost_.rewrites.emplace_back(rule.name, std::exchange(change_, {}));
  }
  void rolled_back(const Function& /*function*/, size_t rewrites, std::string_view /*reason*/) override {
    for (; rewrites != 0 && !cost_.rewrites.empty(); --rewrites) {
      change_.add(cost_.rewrites.back().second);
      cost_.rewrites.pop_back();
    }
  }

 private:
  // Kept, since a copy's cost changes with the classes of its registers.
  const gcn::Work& count(const Instr& instr) {
    gcn::Work& work = counted_[&instr] = gcn::work_of(function_, instr);
    work.cycles *= weights_[instr.block->index];
    return work;
  }

  Function& function_;
  RewriteCost& cost_;
  std::vector<int64_t> weights_;
  std::unordered_map<const Instr*, gcn::Work> counted_;
  gcn::Work change_;
};

}  // namespace

RewriteCost cost_of_rewrites(const Session& session, const Module& module, size_t function,
                             uint64_t most_rewrites) {
  const std::unique_ptr<Function> copy = read_again(module, function);
  if (const std::string why = gcn::why_not_costed(copy->subtarget()); !why.empty())
    throw InputError(module.file(), {}, "--cost: " + why);
  RewriteCost cost{gcn::cost_of(*copy)};
  if (most_rewrites != 0) {
    Meter meter(*copy, cost);
    PassRun run{.rewrites_left = most_rewrites, .observer = &meter};
    session.run_passes(*copy, run);
  }
  cost.after = gcn::cost_of(*copy);
  return cost;
}

}  // namespace remir
