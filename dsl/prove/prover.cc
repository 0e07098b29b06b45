#include "dsl/prove/prover.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "dsl/prove/calls.h"
#include "dsl/prove/counterexample.h"
#include "dsl/prove/obligation.h"

namespace remir {
namespace prove {
namespace {

// Once a proof is out of reach, this many more paths are searched for a counterexample.
constexpr int kPathsPastUndecided = 12;
// Of opcodes that look alike, this many are tried for a real counterexample.
constexpr size_t kSuspectsOfAKind = 3;

// Every path through one rule, under one reading.
class Attempt {
 public:
  Attempt(Catalog& catalog, Solver& solver, const Rule& rule, Reading reading, Deadline deadline)
      : catalog_(catalog), solver_(solver), rule_(rule), reading_(reading), deadline_(deadline) {}

  Verdict run() {
    int undecided_paths = 0;
    do {
      try {
        check_deadline(deadline_);
        if (std::optional<Verdict> refuted = run_path()) return *refuted;
      } catch (const PathEnds&) {
        continue;
      } catch (const Undecided& cause) {
        if (undecided_paths++ == 0) cause_ = cause.what();
      }
    } while (undecided_paths < kPathsPastUndecided && paths_.advance());
    if (undecided_paths != 0) return {Verdict::kUndecided, cause_};
    return {can_fire_ ? Verdict::kProved : Verdict::kNeverFires};
  }

  bool has_edit = false;
  std::set<const OpcodeInfo*> suspects;  // what `any` stood for where the proof failed

 private:
  [[noreturn]] void give_up(const Scene& scene) {
    for (const Line& line : scene.lines) {
      if (line.is_any && !line.is_draft)
        suspects.insert(line.opcodes->begin(),
                        line.opcodes->begin() + std::min(line.opcodes->size(), kSuspectsOfAKind));
    }
    throw Undecided(scene.doubt_cause);
  }

  std::optional<Verdict> run_path() {
    Scene scene(catalog_, graph_, paths_, rule_, reading_);
    run_rule(scene);
    has_edit |= std::ranges::any_of(scene.placed, &Line::edited);

    const Obligation obligation = obligation_of(scene);
    Claim claim = obligation.claim;
    std::string gap;
    for (const auto& [guard, why] : obligation.gaps) {
      if (!can_hold(graph_.both(claim.given, guard))) continue;
      gap = why;
      claim.given = graph_.both(claim.given, graph_.negation(guard));
    }
    std::optional<Verdict> refuted = check(scene, obligation, claim);
    if (!refuted && !gap.empty()) throw Undecided(gap);
    return refuted;
  }

  bool can_hold(Term condition) {
    if (!satisfiable_.contains(condition))
      satisfiable_.emplace(condition, solver_.satisfy(condition, deadline_).has_value());
    return satisfiable_.at(condition);
  }

  std::optional<Verdict> check(Scene& scene, const Obligation& obligation, const Claim& claim) {
    if (!settled_.insert({claim.given, claim.agrees}).second) return std::nullopt;
    can_fire_ = can_fire_ || can_hold(claim.given);
    std::optional<Assignment> values;
    try {
      values = refute(claim, graph_, solver_, deadline_);
    } catch (const Undecided&) {
      check_deadline(deadline_);
      if (scene.doubt_cause.empty()) throw;
      give_up(scene);
    }

    if (!values) return std::nullopt;
    if (!scene.doubt_cause.empty()) give_up(scene);
    values->insert(scene.assumptions.fixed().begin(), scene.assumptions.fixed().end());
    for (const Term term : terms_below(std::array{claim.given, claim.agrees})) {
      if (term->kind == TermNode::kVariable) values->try_emplace(term, value_for(term, 0));
    }
    try {
      return Verdict{Verdict::kRefuted, describe_values(scene, obligation, *values), as_test(scene, *values)};
    } catch (const PathEnds&) {
      throw Undecided("it fails for values that the prover cannot write as instructions");
    }
  }

  Catalog& catalog_;
  Solver& solver_;
  const Rule& rule_;
  Reading reading_;
  Deadline deadline_;
  TermGraph graph_;
  Paths paths_;
  std::set<std::pair<Term, Term>> settled_;
  std::map<Term, bool> satisfiable_;
  bool can_fire_ = false;
  std::string cause_;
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

Verdict Prover::prove(const Rule& rule, std::chrono::milliseconds time_limit) {
  using prove::Attempt;
  using prove::Reading;
  const prove::Deadline deadline = std::chrono::steady_clock::now() + time_limit;
  const auto attempt = [&](Reading reading) {
    return Attempt(parts_->catalog, parts_->solver, rule, reading, deadline);
  };
  Attempt as_written = attempt({});
  Verdict verdict = as_written.run();
  if (verdict.kind != Verdict::kUndecided) return verdict;
  if (as_written.has_edit && attempt({.interprets_edits = false}).run().kind == Verdict::kProved) return {};
  // What fails for some function is only a counterexample if it fails for a real opcode.
  Verdict sampled = as_written.suspects.empty() ? verdict : attempt({.suspects = &as_written.suspects}).run();
  return sampled.kind == Verdict::kRefuted ? sampled : verdict;
}

}  // namespace remir
