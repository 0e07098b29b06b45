#include "dsl/prove/logic/refinement.h"

#include <algorithm>
#include <random>
#include <unordered_map>
#include <utility>

#include "engine/run/meaning.h"

namespace remir::prove {
namespace {

constexpr int kMostStrategies = 64;
constexpr int kRandomTries = 300;

// A term for each choice.
using Strategy = std::unordered_map<Term, Term>;

// Z3 is poor at quantifiers, so the choices are made here: each input that defeats the strategies so far
// either yields one more or is a counterexample.
class Refinement {
 public:
  Refinement(const Claim& claim, TermGraph& graph)
      : claim_(claim), graph_(graph), runner_({&claim.agrees, 1}) {
    for (const Term term : runner_.terms()) {
      if (term->kind != TermNode::kVariable) continue;
      (std::ranges::count(claim.choices, term) != 0 ? choices_ : inputs_).push_back(term);
    }
    for (const Term choice : choices_) options_.push_back(options_for(choice));
  }

  std::optional<Assignment> run(Solver& solver, Deadline deadline) {
    Term defeats_all = claim_.given;
    std::optional<Strategy> strategy = strategy_of(std::vector<size_t>(choices_.size()));
    for (int round = 0; round < kMostStrategies; ++round) {
      defeats_all = graph_.both(defeats_all, graph_.negation(graph_.substitute(claim_.agrees, *strategy)));
      std::optional<Assignment> input = solver.satisfy(defeats_all, deadline);
      if (!input || choices_.empty()) return input;
      strategy = search(*input);
      if (!strategy) strategy = solve(*input, solver, deadline);
      if (!strategy) return input;
    }
    throw Undecided("the source allows too many results to tell");
  }

 private:
  std::vector<Term> options_for(Term choice) {
    const unsigned width = choice->shape.width;
    std::vector<Term> options = {graph_.constant(value_for(choice, 0))};
    if (width == 1) return {options[0], graph_.constant(value_for(choice, 1))};
    const auto add = [&](Term bits) {
      options.push_back(graph_.choose(graph_.known(bits), bits, options[0]));
    };
    for (const Term hint : claim_.hints) {
      for (unsigned low = 0; low < hint->shape.width; low += width) {
        const Term piece = graph_.extract(hint, low, width);
        add(piece);
        add(graph_.apply("bit_xor", {piece, graph_.constant(Value::bits(width, UInt128{1} << (width - 1)))}));
      }
      if (hint->shape.width > width) add(graph_.extract(hint, hint->shape.width - width, width));
    }
    return options;
  }

  Strategy strategy_of(const std::vector<size_t>& picks) const {
    Strategy strategy;
    for (size_t i = 0; i < picks.size(); ++i) strategy[choices_[i]] = options_[i][picks[i]];
    return strategy;
  }

  // One that is close to the first options, since that is likely to serve many inputs.
  std::optional<Strategy> search(Assignment input) {
    std::vector<std::vector<Value>> values(options_.size());
    for (size_t i = 0; i < options_.size(); ++i) {
      for (const Term option : options_[i]) values[i].push_back(value_of(option, input));
    }
    std::vector<size_t> picks(choices_.size());
    const auto agrees = [&] {
      for (size_t i = 0; i < picks.size(); ++i) input[choices_[i]] = values[i][picks[i]];
      runner_.run(input);
      return runner_[claim_.agrees].is_true();
    };
    std::mt19937 random(choices_.size());
    for (int tries = 0; !agrees(); ++tries) {
      if (tries == kRandomTries) return std::nullopt;
      for (size_t i = 0; i < picks.size(); ++i) {
        picks[i] =
            random() % (2 + (tries % 4)) == 0 || values[i].size() > 2 ? random() % values[i].size() : 0;
      }
    }
    for (size_t& pick : picks) {
      const size_t found = pick;
      for (pick = 0; pick < found && !agrees();) ++pick;
    }
    return strategy_of(picks);
  }

  std::optional<Strategy> solve(const Assignment& input, Solver& solver, Deadline deadline) {
    Strategy fixed;
    for (const Term variable : inputs_) fixed[variable] = graph_.constant(value_of(variable, input));
    const std::optional<Assignment> found = solver.satisfy(graph_.substitute(claim_.agrees, fixed), deadline);
    if (!found) return std::nullopt;
    Strategy strategy;
    for (const Term choice : choices_) strategy[choice] = graph_.constant(value_of(choice, *found));
    return strategy;
  }

  const Claim& claim_;
  TermGraph& graph_;
  TermRunner runner_;
  std::vector<Term> choices_;
  std::vector<Term> inputs_;
  std::vector<std::vector<Term>> options_;
};

}  // namespace

std::optional<Assignment> refute(const Claim& claim, TermGraph& graph, Solver& solver, Deadline deadline) {
  return Refinement(claim, graph).run(solver, deadline);
}

}  // namespace remir::prove
