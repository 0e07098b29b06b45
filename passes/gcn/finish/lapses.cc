// Tells the rules of waits.rules what the timing model finds missing.
#include <algorithm>
#include <memory>

#include "engine/analysis/timing.h"
#include "engine/rewrite/extern_analysis.h"
#include "engine/rewrite/match.h"
#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

class Needs final : public ExternAnalysis {
 public:
  Value call(Match& match, std::span<const Value> arguments) override {
    const Timing* timing = match.rewriter.timing();
    const Instr* instr = match.instr(arguments[0]);
    if (timing == nullptr || instr == nullptr) return {};
    if (arguments[1].as_word() == "wait_after")
      return Value::integer(instr->next == nullptr &&
                            std::ranges::count(timing->after(*instr), kAlwaysGds, &Pending::kind) != 0);
    int amount = 0;
    // Nothing may come between the parts of a bundle or an address, so the first stands for all.
    do {
      for (const Lapse& lapse : timing->lapses_of(*instr)) {
        if (lapse.cure == arguments[1].as_word()) amount = std::max<int>(amount, lapse.amount);
      }
      instr = instr->next;
    } while (instr != nullptr && (instr->bundled_with_previous || is_relative_to_pc(match.function, *instr)));
    return Value::integer(amount);
  }
};

class SureLapse final : public ExternAnalysis {
 public:
  Value call(Match& match, std::span<const Value> arguments) override {
    const Timing* timing = match.rewriter.timing();
    const Instr* instr = match.instr(arguments[0]);
    if (timing == nullptr || instr == nullptr) return {};
    const std::span<const Lapse> lapses = timing->lapses_of(*instr);
    const auto found = std::ranges::find(lapses, false, &Lapse::is_doubtful);
    return found == lapses.end() ? Value() : Value::word(timing->model().describe(found->pending.kind));
  }
};

template <class Analysis>
std::unique_ptr<ExternAnalysis> make(Function& /*function*/) {
  return std::make_unique<Analysis>();
}

const ExternRegistration kNeeds("needs", make<Needs>);
const ExternRegistration kSureLapse("too_soon_after", make<SureLapse>);

}  // namespace
}  // namespace remir::gcn
