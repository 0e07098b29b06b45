#include "dsl/prove/symbolic/prover.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "dsl/prove/smt/relevance.h"
#include "dsl/prove/symbolic/calls.h"
#include "dsl/prove/symbolic/counterexample.h"
#include "dsl/prove/symbolic/obligation.h"
#include "dsl/prove/symbolic/whole_masks.h"
#include "dsl/prove/symbolic/witness.h"

namespace remir {
namespace prove {
namespace {

// Once a proof is out of reach, this many more paths are searched for a counterexample.
constexpr int kPathsPastUndecided = 12;

// A path may fail only for instructions that the engine would not rewrite, and the next for real ones. So
// many are tried for one way in which the rule fires.
constexpr int kMostUnconfirmed = 12;

struct Refuted {
  Verdict verdict;
};

// A list of operands has too many forms to try each, and what keeps all its operands needs no meaning.
bool is_better_unread(const Line& edit) {
  if (!edit.keeps_opcode) return false;
  return edit.opcodes->front()->is(kVariadic) || std::ranges::none_of(edit.slots, [&](const auto& slot) {
           return slot.first >= edit.results && slot.second.datum != nullptr;
         });
}

// Every path through one rule. A path has two parts: the rule's own choices, then those that its meanings
// bring.
class Attempt {
 public:
  Attempt(Catalog& catalog, Solver& solver, const Rule& rule, Deadline deadline, const Confirm& confirm)
      : catalog_(catalog),
        solver_(solver),
        rule_(rule),
        vocabulary_(rule),
        deadline_(deadline),
        confirm_(confirm) {}

  Verdict run() {
    int undecided_paths = 0;
    std::string cause;
    do {
      try {
        prove_firing();
      } catch (const PathEnds&) {
        continue;
      } catch (Refuted& refuted) {
        return std::move(refuted.verdict);
      } catch (const Undecided& why) {
        if (undecided_paths++ == 0) cause = why.what();
      }
    } while ((unconfirmed_ == 0 ? undecided_paths < kPathsPastUndecided : has_time()) && paths_.advance());
    if (unconfirmed_ != 0) return {Verdict::kUndecided, unconfirmed_cause_};
    if (undecided_paths != 0) return {Verdict::kUndecided, cause};
    if (!reservation_.empty()) return {Verdict::kUndecided, reservation_};
    if (can_fire_) return {};
    return is_idle_ ? Verdict{Verdict::kUndecided, "it computes no value"} : Verdict{Verdict::kNeverFires};
  }

 private:
  bool has_time() const { return std::chrono::steady_clock::now() < deadline_; }

  bool fire() {
    check_deadline(deadline_);
    Scene& scene = scene_.emplace(catalog_, graph_, paths_, rule_, vocabulary_);
    try {
      return run_rule(scene);
    } catch (const Undecided&) {
      if (!can_hold(scene.assumptions.all())) throw PathEnds();
      throw;
    }
  }

  // One way in which the rule fires is proved under the first reading that suffices.
  void prove_firing() {
    if (!fire()) return;
    const Scene& scene = *scene_;
    const size_t depth = paths_.depth();
    std::vector<Reading> readings = {Reading::kNamedOpcodes};
    const auto edit = std::ranges::find_if(
        scene.placed, [](const Line* draft) { return draft->edited != nullptr && !draft->is_any; });
    if (edit != scene.placed.end())
      readings.insert(is_better_unread(**edit) ? readings.begin() : readings.end(), Reading::kNoEdits);
    if (std::ranges::any_of(scene.placed, [](const Line* draft) {
          return draft->edited != nullptr && draft->edited->is_any;
        }))
      readings.push_back(Reading::kViews);
    if (std::ranges::any_of(scene.lines, &Line::is_any)) readings.push_back(Reading::kEveryOpcode);
    std::string cause;
    for (const Reading reading : readings) {
      const std::optional<std::string> failure = prove_under(reading, depth, reading == readings[0]);
      paths_.restart(depth);
      if (!failure) return;
      if (reading != Reading::kNoEdits && reading != Reading::kViews) cause = *failure;
    }
    throw Undecided(cause);
  }

  // The cause, if it stays undecided.
  std::optional<std::string> prove_under(Reading reading, size_t depth, bool has_fired) {
    std::optional<std::string> cause;
    const int most_unconfirmed = unconfirmed_ + kMostUnconfirmed;
    do {
      try {
        if (!std::exchange(has_fired, false) && !fire()) continue;
        scene_->reading = reading;
        check(*scene_);
      } catch (const PathEnds&) {
        continue;
      } catch (const Undecided& why) {
        if (!cause) cause = why.what();
        // Only the last reading goes on, to look for a counterexample among the other opcodes.
        if (reading != Reading::kEveryOpcode || !has_time()) break;
      }
    } while (unconfirmed_ < most_unconfirmed && paths_.advance(depth));
    return cause;
  }

  const std::optional<Assignment>& satisfy(Term given, Term condition) {
    const auto found = answers_.find({given, condition});
    if (found != answers_.end()) return found->second;
    return answers_[{given, condition}] = satisfy_under(given, condition, graph_, solver_, deadline_);
  }

  bool can_hold(Term given, Term condition = nullptr) {
    return satisfy(given, condition != nullptr ? condition : graph_.truth(true)).has_value();
  }

  Obligation obligation(Scene& scene) {
    try {
      return obligation_of(scene,
                           [&](Term condition) { return satisfy(scene.assumptions.all(), condition); });
    } catch (const Undecided&) {
      if (!can_hold(scene.assumptions.all())) throw PathEnds();
      throw;
    }
  }

  void check(Scene& scene) {
    const Obligation owed = obligation(scene);
    Claim claim = owed.claim;
    bool& has_fired = owed.observations.empty() ? is_idle_ : can_fire_;
    has_fired = has_fired || can_hold(claim.given);
    std::string gap;
    for (const auto& [guard, why] : owed.gaps) {
      if (!can_hold(claim.given, guard)) continue;
      gap = why;
      claim.given = graph_.both(claim.given, graph_.negation(guard));
    }
    decide(scene, owed, claim);
    if (!gap.empty()) throw Undecided(gap);
    for (const auto& [condition, why] : owed.risks) {
      if (reservation_.empty() && can_hold(claim.given, condition)) reservation_ = why;
    }
  }

  // Returns if the claim holds, or if it is noted as unconfirmed.
  void decide(Scene& scene, const Obligation& owed, const Claim& claim) {
    const std::pair key(claim.given, claim.agrees);
    if (proved_.contains(key)) return;
    std::optional<Assignment> values;
    try {
      values = refute(claim, graph_, solver_, deadline_);
    } catch (const Undecided&) {
      check_deadline(deadline_);
      if (scene.doubt_cause.empty()) throw;
      throw Undecided(scene.doubt_cause);
    }
    if (!values) return void(proved_.insert(key));
    if (!scene.doubt_cause.empty()) throw Undecided(scene.doubt_cause);
    values->insert(scene.assumptions.fixed().begin(), scene.assumptions.fixed().end());
    for (const Term term : terms_below(std::array{claim.given, claim.agrees})) {
      if (term->kind == TermNode::kVariable) values->try_emplace(term, value_for(term, 0));
    }
    fill_other_lanes(scene, *values);
    std::string why = "they cannot be written as instructions";
    try {
      why = try_to_confirm(scene, owed, *values);
    } catch (const PathEnds&) {  // NOLINT(bugprone-empty-catch): `why` says it.
    }
    if (unconfirmed_++ == 0)
      unconfirmed_cause_ = "the proof fails for some values, but the emulator does not confirm them: " + why;
  }

  // Throws Refuted, or returns why not. The solver's values are those of one lane, so if they show nothing
  // the emulator draws its own for each.
  std::string try_to_confirm(Scene& scene, const Obligation& owed, const Assignment& values) {
    const std::string described = describe_values(scene, owed, values);
    const Confirmation exact = confirm_(witness_of(scene, owed, values, Inputs::kConstants));
    if (exact.is_different) {
      const std::string first_line = exact.detail.substr(0, exact.detail.find('\n'));
      throw Refuted{{Verdict::kRefuted, described + "on the emulator, " + first_line + "\n", exact.test}};
    }
    const Confirmation drawn = confirm_(witness_of(scene, owed, values, Inputs::kRegisters));
    if (drawn.is_different)
      throw Refuted{{Verdict::kRefuted, "on the emulator, " + drawn.detail, drawn.test}};
    return exact.detail;
  }

  Catalog& catalog_;
  Solver& solver_;
  const Rule& rule_;
  const Vocabulary vocabulary_;
  Deadline deadline_;
  const Confirm& confirm_;
  TermGraph graph_;
  Paths paths_;
  std::optional<Scene> scene_;
  std::set<std::pair<Term, Term>> proved_;
  std::map<std::pair<Term, Term>, std::optional<Assignment>> answers_;
  int unconfirmed_ = 0;  // paths
  std::string unconfirmed_cause_;
  bool can_fire_ = false;
  bool is_idle_ = false;     // it can fire with nothing to observe
  std::string reservation_;  // why it is not proved although each lane sees the same
};

}  // namespace
}  // namespace prove

struct Prover::Parts {
  explicit Parts(const Target& target) : catalog(target) {}

  prove::Catalog catalog;
  prove::Solver solver;
};

Prover::Prover(const Target& target) : parts_(std::make_unique<Parts>(target)) {}
Prover::~Prover() = default;

Verdict Prover::prove(const Rule& rule, std::chrono::milliseconds time_limit, const Confirm& confirm) {
  return prove::Attempt(parts_->catalog, parts_->solver, rule, std::chrono::steady_clock::now() + time_limit,
                        confirm)
      .run();
}

}  // namespace remir
