#include "engine/emulate/equivalence.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "engine/emulate/changed_unknowns.h"
#include "engine/emulate/comparer.h"
#include "engine/emulate/missing_waits.h"
#include "engine/emulate/roles.h"

namespace remir {
namespace {

constexpr uint64_t kFewestInputs = 32;
constexpr uint64_t kMostInputs = 256;
constexpr uint64_t kInstructionBudget = 4096;  // inputs times instructions
constexpr uint64_t kLeastTries = 4;            // whatever they cost
constexpr uint64_t kLongFunction = 512;
constexpr uint64_t kMostStepLimits = 2;  // after so many, a style is given up
constexpr uint8_t kWantedTimes = 4;      // since on one input, a later select may hide what a change computes
constexpr uint64_t kLeastPaths = 5;
constexpr uint64_t kMostIdlePaths = 24;  // in a row, that reach nothing new

// Each limit has a fixed part, and one for each instruction of the source.
struct Limit {
  uint64_t fixed, each;

  uint64_t of(uint64_t size) const { return fixed + (each * size); }
};
constexpr Limit kSteps{20'000, 4};
constexpr Limit kWildSteps{2'000, 4};  // a count that was drawn at random is mostly huge
constexpr Limit kDrawnWork{50'000, 8};
constexpr Limit kSteeredWork{60'000, 32};
constexpr Limit kConfirmingWork{500'000, 40};

enum Style : uint8_t { kWild, kSmall, kSuited, kStyles };

bool has_decisions(DecodedFunction& program) {
  return std::ranges::any_of(program.blocks(), [](const BlockCode& block) {
    return std::ranges::any_of(block.ops, [](const Op& op) { return op.decision.has_value(); });
  });
}

// Looks for an input on which two versions differ.
class Search {
 public:
  Search(const Function& source, const Function& rewritten, const Meanings& meanings,
         const EquivalenceOptions& options, Equivalence& result)
      : options_(options),
        result_(result),
        palette_(std::array{&source, &rewritten}),
        source_(source, meanings),
        rewritten_(rewritten, meanings),
        changes_(source_, rewritten_),
        comparer_(source_, rewritten_, changes_),
        size_(std::max<uint64_t>(source_.instruction_count(), 1)) {
    find_roles(source_);
    result_.changed_instructions = result_.unreached_instructions = changes_.count();
  }

  void run() {
    draw_inputs();
    if (!is_different() && (result_.inputs == 0 || changes_.count() != 0)) steer();
    if (!is_different() && steered_difference_) confirm();
    result_.unreached_instructions = changes_.unreached();
    conclude();
  }

 private:
  bool is_different() const { return result_.verdict == Equivalence::kDifferent; }

  bool is_lacking() const { return result_.inputs == 0 || changes_.is_any_wanted(); }

  void draw_inputs() {
    const uint64_t one_lane_factor = source_.lanes() == 1 ? 4 : 1;
    const uint64_t wanted =
        one_lane_factor * std::clamp(kInstructionBudget / size_, kFewestInputs, kMostInputs);
    const auto goes_on = [&] {
      if (options_.inputs != 0) return tries_ < options_.inputs;
      return result_.inputs < wanted && tries_ < 2 * wanted &&
             (tries_ < kLeastTries || work_ < kDrawnWork.of(size_));
    };
    while (!is_different() && goes_on()) try_drawn(next_style());
  }

  // Straight code gains most from edge values, and code with branches from values that get through them.
  Style next_style() const {
    const uint64_t period = source_.function().blocks().size() > 1 ? 2 : 4;
    const Style style = tries_ % 8 == 5 ? kSmall : tries_ % period == period - 2 ? kSuited : kWild;
    if (step_limits_[style] < kMostStepLimits) return style;
    return step_limits_[kSuited] <= step_limits_[kSmall] ? kSuited : kSmall;
  }

  // Few lanes make a run cheap, and leave fewer chances for it to be discarded.
  LaneMask draw_lanes(uint64_t seed, uint64_t count) const {
    LaneMask active = 0;
    for (uint64_t i = 0; i < count; ++i) active |= LaneMask{1} << (mix(seed, i) % source_.lanes());
    return active;
  }

  void try_drawn(Style style) {
    Input input{.palette = &palette_,
                .seed = mix(options_.seed, tries_),
                .is_small = style == kSmall,
                .is_suited = style == kSuited};
    const bool is_long = size_ > kLongFunction || longest_run_ > kLongFunction;
    const bool takes_all = tries_ % 64 == 19 || (tries_ == 3 && changes_.crosses_lanes());
    input.active = takes_all ? kAllLanes >> (kMaxLanes - source_.lanes())
                             : draw_lanes(input.seed, 1 + (tries_ % (is_long ? 3 : 7)));
    ++tries_;
    const uint64_t max_steps = options_.max_steps != 0 ? options_.max_steps
                               : style == kWild        ? kWildSteps.of(size_) + (2 * longest_run_)
                                                       : kSteps.of(size_);
    const Comparer::Trial trial = comparer_.compare(input, max_steps, nullptr);
    if (trial.text == kStepLimit) ++step_limits_[style];
    if (trial.kind == Comparer::Trial::kSame) longest_run_ = std::max(longest_run_, trial.steps);
    take(input, trial);
    if (trial.kind != Comparer::Trial::kDifferent) return;
    result_.verdict = Equivalence::kDifferent;
    result_.difference = trial.text;
  }

  void steer() {
    if (!has_decisions(source_)) return;
    find_roles(rewritten_);
    Steering steering(source_, rewritten_);
    const uint64_t most_work = work_ + kSteeredWork.of(size_);
    if (steering.site_count() == 0) return draw_more(most_work);
    uint64_t path = 0;
    for (const uint8_t times : {uint8_t{1}, kWantedTimes}) {
      changes_.want(times);
      for (uint64_t idle = 0;
           is_lacking() && !steered_difference_ && idle < kMostIdlePaths && work_ < most_work; ++path) {
        const auto [input, trial] = try_steered(steering, path, Comparer::kEverything);
        idle = take(input, trial) || steering.is_path_new() ? 0 : idle + 1;
        if (trial.kind == Comparer::Trial::kSame || trial.kind == Comparer::Trial::kDifferent)
          ++result_.steered;
      }
    }
    // A change may be reached, and yet only feed a test that no input passes.
    for (; path < kLeastPaths && !steered_difference_; ++path)
      try_steered(steering, path, Comparer::kOnlyComparands);
  }

  std::pair<Input, Comparer::Trial> try_steered(Steering& steering, uint64_t path, Comparer::Scope scope) {
    Input input{.palette = &palette_, .seed = mix(~options_.seed, path), .is_suited = true};
    // With the loops in hand, what goes into a compare need not be small.
    if (path % 3 == 1) input.ignored_roles = kCountRole | kControlRole;
    input.active = draw_lanes(input.seed, path % 8 == 7 ? 2 : 1);
    steering.choose_path(input.seed, changes_);
    Comparer::Trial trial = comparer_.compare(
        input, options_.max_steps != 0 ? options_.max_steps : kSteps.of(size_), &steering, scope);
    if (trial.kind == Comparer::Trial::kDifferent) steered_difference_ = trial.text;
    return {std::move(input), std::move(trial)};
  }

  void draw_more(uint64_t most_work) {
    const uint64_t most_tries = options_.inputs != 0 ? 0 : tries_ + kMostIdlePaths;
    while (!is_different() && is_lacking() && work_ < most_work && tries_ < most_tries) try_drawn(kSuited);
  }

  // Only an input can show that the two differ.
  void confirm() {
    const uint64_t most_work = work_ + kConfirmingWork.of(size_);
    while (!is_different() && work_ < most_work) try_drawn(tries_ % 4 == 0 ? next_style() : kSuited);
  }

  // Gives whether it reached a change for the first time.
  bool take(const Input& input, const Comparer::Trial& trial) {
    // An endless run must not use up what the others need.
    work_ += 1 + (trial.text == kStepLimit ? trial.work / 4 : trial.work);
    if (trial.kind == Comparer::Trial::kStrayed) strayed_.push_back(trial.reached);
    if (trial.kind == Comparer::Trial::kDiscarded || trial.kind == Comparer::Trial::kStrayed) {
      ++result_.discarded[trial.text];
      return false;
    }
    ++result_.inputs;
    result_.lanes += std::popcount(input.active);
    return changes_.add(trial.reached, trial.stays_in_stack);
  }

  void conclude() {
    if (is_different() || steered_difference_) {
      std::optional<std::string> cause = find_replaced_unknown(source_, rewritten_);
      if (!cause) cause = source_.machine().seeming_difference(changes_.replacement());
      if (cause) {
        result_.difference.clear();
        throw Undecided(*cause);
      }
      if (is_different()) return;
      result_.difference = *steered_difference_;
      throw Undecided("the two differ on a steered path, but no input was found that takes it");
    }
    if (const auto cause = find_new_unknown(source_, rewritten_, comparer_.has_extension()))
      throw Undecided(*cause);
    if (const auto cause = source_.machine().hidden_difference(changes_.replacement()))
      throw Undecided(std::string(*cause));
    if (result_.inputs == 0)
      throw Undecided("every input was discarded, as " + result_.discarded.begin()->first);
    if (!std::ranges::all_of(strayed_,
                             [&](const Changes::Reached& reached) { return changes_.are_sure(reached); }))
      throw Undecided("the two differ on inputs that leave a stack object, and no other reaches as far");
    if (result_.changed_instructions != 0 && !changes_.is_any_reached())
      throw Undecided("no input reaches a changed instruction");
  }

  const EquivalenceOptions& options_;
  Equivalence& result_;
  Palette palette_;
  DecodedFunction source_, rewritten_;
  Changes changes_;
  Comparer comparer_;
  uint64_t size_;
  uint64_t tries_ = 0, work_ = 0, longest_run_ = 0;
  std::array<uint64_t, kStyles> step_limits_{};
  std::vector<Changes::Reached> strayed_;
  std::optional<std::string> steered_difference_;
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
    if (std::optional<std::string> missing = find_missing_wait(source, rewritten))
      return {.verdict = Equivalence::kDifferent, .difference = std::move(*missing)};
    Search(source, rewritten, meanings, options, result).run();
  } catch (const Undecided& undecided) {
    result.verdict = Equivalence::kUndecided;
    result.cause = undecided.what();
  }
  return result;
}

}  // namespace remir
