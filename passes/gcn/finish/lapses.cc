// Tells the rules of waits.rules what the timing model finds missing.
#include <algorithm>
#include <string_view>

#include "engine/analysis/timing.h"
#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

struct Question {
  const Function& function;
  const Timing& timing;
  const Instr& instr;
  std::span<const Value> arguments;

  // Nothing may come between the parts of a bundle or an address, so the first stands for all.
  int amount_of(std::string_view cure) const {
    int amount = 0;
    const Instr* part = &instr;
    do {
      for (const Lapse& lapse : timing.lapses_of(*part)) {
        if (lapse.cure == cure) amount = std::max<int>(amount, lapse.amount);
      }
      part = part->next;
    } while (part != nullptr && (part->bundled_with_previous || is_relative_to_pc(function, *part)));
    return amount;
  }
};

Value waits_before(const Question& asked) {
  return Value::word(asked.amount_of("store_wait") != 0 ? "all"
                     : asked.amount_of("wait") != 0     ? "loads"
                                                        : "none");
}

Value idle_states_before(const Question& asked) { return Value::integer(asked.amount_of("idle")); }

Value needs(const Question& asked) {
  return Value::boolean(asked.amount_of(asked.arguments[1].as_word()) != 0);
}

Value waits_behind(const Question& asked) {
  return Value::boolean(asked.instr.next == nullptr &&
                        std::ranges::count(asked.timing.after(asked.instr), kAlwaysGds, &Pending::kind) != 0);
}

Value too_soon_after(const Question& asked) {
  const std::span<const Lapse> lapses = asked.timing.lapses_of(asked.instr);
  const auto found = std::ranges::find(lapses, false, &Lapse::is_doubtful);
  return found == lapses.end() ? Value() : Value::word(asked.timing.model().describe(found->pending.kind));
}

template <auto kAnswer>
Value from_timing(Match& match, std::span<const Value> arguments) {
  const Timing* timing = match.rewriter.timing();
  const Instr* instr = match.instr(arguments[0]);
  return timing == nullptr || instr == nullptr ? Value()
                                               : kAnswer({match.function, *timing, *instr, arguments});
}

}  // namespace

void add_lapses(Registry& registry) {
  registry.add_extern("waits_before", plain_extern<from_timing<waits_before>>);
  registry.add_extern("idle_states_before", plain_extern<from_timing<idle_states_before>>);
  registry.add_extern("needs", plain_extern<from_timing<needs>>);
  registry.add_extern("waits_behind", plain_extern<from_timing<waits_behind>>);
  registry.add_extern("too_soon_after", plain_extern<from_timing<too_soon_after>>);
}

}  // namespace remir::gcn
