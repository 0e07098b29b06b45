#include "engine/run/equivalence.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "engine/run/observation.h"
#include "engine/run/wave.h"

namespace remir {
namespace {

constexpr uint64_t kFewestInputs = 32;
constexpr uint64_t kMostInputs = 256;
constexpr uint64_t kInstructionBudget = 4096;  // inputs times instructions
constexpr uint64_t kLeastStepLimit = 20'000;
constexpr uint64_t kMostStepLimits = 8;  // after so many, only small inputs are tried
constexpr unsigned kVariants = 48;

// Few lanes make a run cheap, and leave fewer chances for it to be discarded.
LaneMask draw_lanes(uint64_t index, uint64_t seed, unsigned lanes) {
  if (index % 64 == 2) return kAllLanes;
  LaneMask active = 0;
  for (uint64_t i = 0; i <= index % 7; ++i) active |= LaneMask{1} << (mix(seed, i) % lanes);
  return active;
}

// A spot at which the two runs differ, and how far the source's own variants go there.
struct Mismatch {
  Spot spot;
  Word expected;
  std::optional<Word> actual;
  uint32_t open_bits = 0;
  uint32_t spread = 0;
};

uint32_t distance(uint32_t a, uint32_t b) { return std::min(a - b, b - a); }

class Comparer {
 public:
  Comparer(const Function& source, const Function& rewritten, const Meanings& meanings,
           const EquivalenceOptions& options)
      : options_(options),
        palette_(std::array{&source, &rewritten}),
        source_program_(source, meanings),
        rewritten_program_(rewritten, meanings),
        source_(source_program_),
        rewritten_(rewritten_program_),
        source_frame_(frame_of(source, rewritten)),
        rewritten_frame_(frame_of(rewritten, source)),
        spread_frame_(source_frame_.spread_out()),
        max_steps_(options.max_steps != 0 ? options.max_steps
                                          : kLeastStepLimit + (4 * source_program_.instruction_count())) {
    rewritten_.enter_like(source_);
  }

  void compare(Equivalence& result) {
    const uint64_t size = std::max<uint64_t>(source_program_.instruction_count(), 1);
    const uint64_t one_lane_factor = source_program_.lanes() == 1 ? 4 : 1;
    const uint64_t wanted = options_.inputs != 0 ? options_.inputs
                                                 : one_lane_factor * std::clamp(kInstructionBudget / size,
                                                                                kFewestInputs, kMostInputs);
    uint64_t discards = 0;
    for (uint64_t index = 0; index < wanted + (options_.inputs != 0 ? 0 : std::min(discards, wanted));
         ++index) {
      Input input{.palette = &palette_, .seed = mix(options_.seed, index)};
      input.active = draw_lanes(index, input.seed, source_program_.lanes());
      const auto limits = result.discarded.find(std::string(kStepLimit));
      input.is_small = index % 8 == 5 || index >= wanted || (discards > result.inputs && index % 2 == 1) ||
                       (limits != result.discarded.end() && limits->second >= kMostStepLimits);
      if (const auto fault = compare_on(input, result)) {
        ++result.discarded[std::string(*fault)];
        ++discards;
        if (*fault == kStepLimit && result.discarded[std::string(kStepLimit)] >= 2 * kMostStepLimits) break;
        continue;
      }
      ++result.inputs;
      result.lanes += std::popcount(rewritten_.active_on_entry());
      if (result.verdict == Equivalence::kDifferent) return;
    }
    if (result.inputs == 0)
      throw Undecided("every input was discarded, as " + result.discarded.begin()->first);
  }

 private:
  Frame frame_of(const Function& function, const Function& other) const {
    const Machine& machine = source_program_.machine();
    return {function, other, machine.frame_base(source_program_.function()), machine.has_callers_frames()};
  }

  // Gives the cause if the input is to be discarded.
  std::optional<std::string_view> compare_on(const Input& input, Equivalence& result) {
    if (source_frame_.can_spread()) {
      if (const auto fault = source_.run(input, spread_frame_, {max_steps_})) return fault;
    }
    if (const auto fault = source_.run(input, source_frame_, {max_steps_})) return fault;
    // One instruction may have become many.
    const uint64_t limit = (32 * source_.steps()) + kLeastStepLimit + rewritten_program_.instruction_count();
    const auto stop = rewritten_.run(input, rewritten_frame_, {limit});
    std::vector<Mismatch> mismatches = stop ? std::vector<Mismatch>() : find_mismatches();
    if (!stop && mismatches.empty()) return std::nullopt;

    for (unsigned variant = 1; variant <= kVariants; ++variant) {
      if (const auto fault = source_.run(input, source_frame_, {max_steps_, variant})) return fault;
      std::erase_if(mismatches, [&](Mismatch& mismatch) { return is_excused(mismatch); });
      if (!stop && mismatches.empty()) return std::nullopt;
    }
    source_.run(input, source_frame_, {max_steps_});
    result.verdict = Equivalence::kDifferent;
    result.difference =
        stop ? fmt::format("the first ends, but the second does not: {}\n{}", *stop,
                           describe_input(source_, std::countr_zero(source_.active_on_entry())))
             : describe(mismatches.front());
    return std::nullopt;
  }

  std::vector<Mismatch> find_mismatches() const {
    std::vector<Mismatch> mismatches;
    for (const Spot& spot : spots_to_compare(source_, rewritten_)) {
      Mismatch mismatch{spot, observe(source_, spot).value_or(Word{0, ~0U}), observe(rewritten_, spot)};
      mismatch.open_bits = mismatch.expected.poison;
      if (differing_bits(mismatch) != 0) mismatches.push_back(mismatch);
    }
    return mismatches;
  }

  static uint32_t differing_bits(const Mismatch& mismatch) {
    const uint32_t differing =
        mismatch.actual ? (mismatch.actual->bits ^ mismatch.expected.bits) | mismatch.actual->poison : ~0U;
    return differing & mismatch.spot.mask & ~mismatch.open_bits;
  }

  // Takes in the variant that the source has just run.
  bool is_excused(Mismatch& mismatch) const {
    const Word word = observe(source_, mismatch.spot).value_or(Word{0, ~0U});
    mismatch.open_bits |= word.poison | (word.bits ^ mismatch.expected.bits);
    mismatch.spread = std::max(mismatch.spread, distance(word.bits, mismatch.expected.bits));
    return differing_bits(mismatch) == 0 ||
           (source_program_.is_inexact() && mismatch.actual &&
            distance(mismatch.actual->bits, mismatch.expected.bits) <= uint64_t{2} * mismatch.spread);
  }

  std::string describe(const Mismatch& mismatch) const {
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

  const EquivalenceOptions& options_;
  Palette palette_;
  DecodedFunction source_program_, rewritten_program_;
  Wave source_, rewritten_;
  Frame source_frame_, rewritten_frame_, spread_frame_;
  uint64_t max_steps_;
};

}  // namespace

Equivalence check_equivalence(const Function& source, const Function& rewritten, const Meanings& meanings,
                              const EquivalenceOptions& options) {
  Equivalence result;
  try {
    if (source.subtarget().target != rewritten.subtarget().target ||
        source.subtarget().mode != rewritten.subtarget().mode) {
      throw Undecided("the two are for different targets or wave sizes");
    }
    Comparer(source, rewritten, meanings, options).compare(result);
  } catch (const Undecided& undecided) {
    result.verdict = Equivalence::kUndecided;
    result.cause = undecided.what();
  }
  return result;
}

}  // namespace remir
