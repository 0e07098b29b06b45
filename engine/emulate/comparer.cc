#include "engine/emulate/comparer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace remir {
namespace {

constexpr unsigned kVariants = 48;
constexpr uint64_t kSpareSteps = 20'000;

uint32_t distance(uint32_t a, uint32_t b) { return std::min(a - b, b - a); }

Comparer::Trial ended(Comparer::Trial trial, Comparer::Trial::Kind kind, std::string_view text) {
  trial.kind = kind;
  trial.text = text;
  return trial;
}

}  // namespace

Comparer::Comparer(DecodedFunction& source, DecodedFunction& rewritten, const Changes& changes)
    : changes_(changes),
      source_(source),
      rewritten_(rewritten),
      source_frame_(frame_of(source.function(), rewritten.function())),
      rewritten_frame_(frame_of(rewritten.function(), source.function())),
      spread_frame_(source_frame_.spread_out()) {
  rewritten_.enter_like(source_);
}

Frame Comparer::frame_of(const Function& function, const Function& other) const {
  const Machine& machine = source_.program().machine();
  return {function, other, machine.frame_base(source_.program().function()), machine.has_callers_frames()};
}

Comparer::Trial Comparer::compare(const Input& input, uint64_t max_steps, Steering* steering, Scope scope) {
  const RunOptions options{.max_steps = max_steps, .is_compared = true, .steering = steering};
  const auto fault = source_.run(input, source_frame_, options);
  if (steering != nullptr) steering->keep_path();
  Trial trial{
      .stays_in_stack = !source_.memory().has_left_stack(), .steps = source_.steps(), .work = source_.work()};
  if (fault) return ended(trial, Trial::kDiscarded, *fault);

  // One instruction may have become many.
  RunOptions longer = options;
  longer.max_steps = (32 * source_.steps()) + kSpareSteps + rewritten_.program().instruction_count();
  auto stop = rewritten_.run(input, rewritten_frame_, longer);
  if (!stop && trial.stays_in_stack && rewritten_.memory().has_left_stack()) stop = kLeavesStack;
  trial.reached = changes_.reached_in(source_.run_number(), rewritten_.run_number());
  std::vector<Mismatch> mismatches = stop ? std::vector<Mismatch>() : find_mismatches();
  if (scope == kOnlyComparands) {
    stop.reset();
    std::erase_if(mismatches,
                  [](const Mismatch& mismatch) { return mismatch.spot.kind != Spot::kComparand; });
  }
  if (!stop && mismatches.empty()) {
    if (steering == nullptr && !changes_.are_sure(trial.reached) && leaves_spread_stack(input, options))
      trial.stays_in_stack = false;
    return trial;
  }
  if (source_.memory().has_broken_invariant() || rewritten_.memory().has_broken_invariant())
    return ended(trial, Trial::kDiscarded, "it stores to invariant memory");
  if ((source_.memory().has_race() || rewritten_.memory().has_race()) && std::popcount(input.active) > 1 &&
      regroups_accesses()) {
    Input alone = input;
    alone.active = std::bit_floor(input.active);
    const Trial single = compare(alone, max_steps, steering, scope);
    return single.kind == Trial::kDifferent ? single
                                            : ended(trial, Trial::kDiscarded, "its lanes race for memory");
  }

  RunOptions exploring = options;
  for (exploring.variant = 1; exploring.variant <= kVariants; ++exploring.variant) {
    exploring.scrambles = exploring.variant > kVariants / 2;
    const auto variant_fault = source_.run(input, source_frame_, exploring);
    trial.work += source_.work() / 2;
    if (variant_fault) return ended(trial, Trial::kDiscarded, *variant_fault);
    trial.stays_in_stack &= !source_.memory().has_left_stack();
    std::erase_if(mismatches, [&](Mismatch& mismatch) { return is_excused(mismatch); });
    if (!stop && mismatches.empty()) return trial;
  }
  if (!trial.stays_in_stack || leaves_spread_stack(input, options))
    return ended(trial, Trial::kStrayed, kLeavesStack);
  source_.run(input, source_frame_, options);
  return ended(trial, Trial::kDifferent,
               stop ? fmt::format("the first ends, but the second does not: {}\n{}", *stop,
                                  describe_input(source_, std::countr_zero(source_.active_on_entry())))
                    : describe(mismatches.front()));
}

// Only then can the order between the lanes' accesses have changed.
bool Comparer::regroups_accesses() const {
  const auto is_plain_access = [](const Instr* instr) { return instr->is(kMayLoad) != instr->is(kMayStore); };
  const Replacement replacement = changes_.replacement();
  return std::ranges::count_if(replacement.gone, is_plain_access) > 1 &&
         std::ranges::any_of(replacement.made, is_plain_access);
}

bool Comparer::leaves_spread_stack(const Input& input, const RunOptions& options) {
  if (!source_frame_.can_spread()) return false;
  source_.run(input, spread_frame_, options);
  return source_.memory().has_left_stack();
}

std::vector<Comparer::Mismatch> Comparer::find_mismatches() const {
  std::vector<Mismatch> mismatches;
  for (const Spot& spot : spots_to_compare(source_, rewritten_)) {
    Mismatch mismatch{spot, observe(source_, spot).value_or(Word{0, ~0U}), observe(rewritten_, spot)};
    mismatch.open_bits = mismatch.expected.poison;
    if (mismatch.differing_bits() != 0) mismatches.push_back(mismatch);
  }
  return mismatches;
}

uint32_t Comparer::Mismatch::differing_bits() const {
  const uint32_t differing = actual ? (actual->bits ^ expected.bits) | actual->poison : ~0U;
  return differing & spot.mask & ~open_bits;
}

// Takes in the variant that the source has just run.
bool Comparer::is_excused(Mismatch& mismatch) const {
  const Word word = observe(source_, mismatch.spot).value_or(Word{0, ~0U});
  mismatch.open_bits |= word.poison | (word.bits ^ mismatch.expected.bits);
  mismatch.spread = std::max(mismatch.spread, distance(word.bits, mismatch.expected.bits));
  return mismatch.differing_bits() == 0 ||
         (source_.program().is_inexact() && mismatch.actual &&
          distance(mismatch.actual->bits, mismatch.expected.bits) <= uint64_t{2} * mismatch.spread);
}

std::string Comparer::describe(const Mismatch& mismatch) const {
  const Spot& spot = mismatch.spot;
  const unsigned lane = spot.is_per_lane ? spot.lane : std::countr_zero(source_.active_on_entry());
  if (spot.kind == Spot::kEvent) {
    return fmt::format("{} happens in the first, but not in the second\n{}", spot_name(source_, spot),
                       describe_input(source_, lane));
  }
  return fmt::format(
      "{}{} is {} in the first and {} in the second\n{}", spot_name(source_, spot),
      spot.is_per_lane ? fmt::format(" in lane {}", lane) : "", word_text(mismatch.expected, spot.mask),
      mismatch.actual ? word_text(*mismatch.actual, spot.mask) : "missing", describe_input(source_, lane));
}

}  // namespace remir
