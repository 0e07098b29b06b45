#include "dsl/prove/smt/refinement.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <random>
#include <unordered_map>
#include <utility>

#include "dsl/prove/smt/relevance.h"
#include "dsl/prove/smt/sampler.h"
#include "engine/emulate/meaning.h"

namespace remir::prove {
namespace {

constexpr int kMostStrategies = 64;
constexpr int kRandomTries = 300;
constexpr size_t kSamples = 24;

// A term for each choice.
using Strategy = std::unordered_map<Term, Term>;

// An input, and what each option of each choice is there.
struct Sample {
  Assignment input;
  std::vector<std::vector<Value>> options;
};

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
    std::vector<Term> all;
    for (const Term choice : choices_)
      std::ranges::copy(options_.emplace_back(options_for(choice)), std::back_inserter(all));
    option_runner_ = std::make_unique<TermRunner>(all);
  }

  std::optional<Assignment> run(Solver& solver, Deadline deadline) {
    Term defeats_all = graph_.truth(true);
    std::optional<Strategy> strategy = strategy_of(std::vector<size_t>(choices_.size()));
    for (int round = 0; round < kMostStrategies; ++round) {
      defeats_all = graph_.both(defeats_all, graph_.negation(graph_.substitute(claim_.agrees, *strategy)));
      std::optional<Assignment> input = satisfy_under(claim_.given, defeats_all, graph_, solver, deadline);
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
    options.push_back(graph_.constant(value_for(choice, ~UInt128{0})));
    if (claim_.guesses.contains(choice)) options.insert(options.begin(), claim_.guesses.at(choice));
    if (width == 1) return options;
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

  std::optional<Strategy> search(Assignment input) {
    Sample sample = sample_of(std::move(input));
    std::vector<size_t> picks(choices_.size());
    const auto agrees = [&] { return agrees_on(sample, picks); };
    for (int tries = 0; !agrees(); ++tries) {
      if (tries == kRandomTries) return std::nullopt;
      for (size_t i = 0; i < picks.size(); ++i) {
        picks[i] =
            random_() % (1 + (tries % 4)) == 0 || options_[i].size() > 2 ? random_() % options_[i].size() : 0;
      }
    }
    improve(picks, agrees);
    return strategy_of(picks);
  }

  // Changes one choice at a time for as long as the strategy still agrees and serves more of the sample
  // inputs.
  void improve(std::vector<size_t>& picks, const std::function<bool()>& agrees) {
    if (unserved_.empty()) draw_samples();
    const auto serves = [&](Sample& sample) { return agrees_on(sample, picks); };
    auto best = std::ranges::count_if(unserved_, serves);
    for (int pass = 0; pass < 2; ++pass) {
      for (size_t i = 0; i < picks.size(); ++i) {
        for (size_t option = 0; option < options_[i].size(); ++option) {
          const size_t before = std::exchange(picks[i], option);
          const auto served = option != before && agrees() ? std::ranges::count_if(unserved_, serves) : -1;
          if (served < best || (served == best && option > before)) picks[i] = before;
          best = std::max(best, served);
        }
      }
    }
    std::erase_if(unserved_, serves);
  }

  // Inputs on which the first options fail.
  void draw_samples() {
    for (int tries = 0; tries < kRandomTries && unserved_.size() < kSamples; ++tries) {
      Assignment input;
      for (const Term variable : inputs_)
        input[variable] = value_for(variable, edge_pattern(variable->shape.width, random_));
      runner_.run(input);
      if (!runner_[claim_.agrees].is_true()) unserved_.push_back(sample_of(std::move(input)));
    }
  }

  Sample sample_of(Assignment input) {
    option_runner_->run(input);
    Sample sample{std::move(input), std::vector<std::vector<Value>>(options_.size())};
    for (size_t i = 0; i < options_.size(); ++i) {
      for (const Term option : options_[i]) sample.options[i].push_back((*option_runner_)[option]);
    }
    return sample;
  }

  bool agrees_on(Sample& sample, const std::vector<size_t>& picks) {
    for (size_t i = 0; i < picks.size(); ++i) sample.input[choices_[i]] = sample.options[i][picks[i]];
    runner_.run(sample.input);
    return runner_[claim_.agrees].is_true();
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
  std::unique_ptr<TermRunner> option_runner_;
  std::vector<Sample> unserved_;
  std::mt19937_64 random_{claim_.choices.size()};
};

}  // namespace

std::optional<Assignment> refute(const Claim& claim, TermGraph& graph, Solver& solver, Deadline deadline) {
  if (claim.agrees->is(true)) return std::nullopt;
  if (claim.choices.empty()) return Refinement(claim, graph).run(solver, deadline);
  // What shares no choice, such as the elements of a vector, is proved apart.
  Claim part = claim;
  const auto is_choice = [&](Term variable) { return std::ranges::count(claim.choices, variable) != 0; };
  for (const Term agrees : independent_parts(claim.agrees, is_choice, graph)) {
    part.agrees = agrees;
    if (std::optional<Assignment> values = Refinement(part, graph).run(solver, deadline)) return values;
  }
  return std::nullopt;
}

}  // namespace remir::prove
