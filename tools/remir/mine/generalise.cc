#include "tools/remir/mine/generalise.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "dsl/prove/smt/sampler.h"
#include "engine/mir/keywords.h"
#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/lane.h"
#include "tools/remir/mine/rule_text.h"
#include "tools/remir/mine/stock.h"

namespace remir::mine {
namespace {

constexpr size_t kTrials = 2048;
constexpr size_t kInputsPerTrial = 48;
constexpr size_t kMostFormulas = 4;  // for one constant
constexpr size_t kMostRecipes = 24;
constexpr size_t kMostClauses = 3;
constexpr size_t kMostDrafts = 4;

// A bit for each trial.
using Trials = std::bitset<kTrials>;
// A formula for each constant of the replacement.
using Recipe = std::vector<Formula>;

Formula literal_formula(uint64_t value, unsigned bits) {
  return {constant_text(value, bits), [value](const Numbers& /*numbers*/) { return value; }};
}

// The width of the operand that holds it.
unsigned bits_of_constant(const Shape& shape, const Code& code, int64_t constant) {
  for (const Node& node : code.nodes) {
    const auto found = std::ranges::find(node.arguments, Argument{Argument::kConstant, constant});
    if (found != node.arguments.end()) return node.operand(found - node.arguments.begin()).type.bits();
  }
  return shape.root().sort.bits;
}

uint32_t draw_word(const std::vector<uint64_t>& others, std::mt19937_64& random) {
  const uint32_t other = others.empty() ? 0 : others[random() % others.size()];
  switch (random() % 10) {
    case 0:
    case 1: return random() % 34;
    case 2: return low_bits(random() % 33);
    case 3: return low_bits(random() % 17) << (random() % 24);
    case 4: return ~low_bits(random() % 33);
    case 5: return other;
    case 6: return random() % 2 == 0 ? ~other : 32 - other;
    case 7: return random() % 2 == 0 ? other & random() : other | random();
    case 8: return static_cast<uint32_t>(prove::edge_pattern(32, random));
    default: return random();
  }
}

Numbers draw_numbers(const Tree& tree, std::mt19937_64& random) {
  Numbers numbers = tree.numbers;
  for (size_t index = 0; index < numbers.constants.size(); ++index) {
    if (tree.shape.constant_bits[index] == 32 && random() % 5 >= 2)
      numbers.constants[index] = draw_word(numbers.constants, random);
  }
  for (uint64_t& zeros : numbers.zeros) {
    if (zeros != 0 && random() % 5 >= 2)
      zeros = random() % 4 == 0 ? 0 : static_cast<uint32_t>(~draw_word(numbers.constants, random));
  }
  return numbers;
}

class Generaliser {
 public:
  Generaliser(const Tree& tree, const Code& replacement, Runner before, Runner after)
      : tree_(tree),
        replacement_(replacement),
        before_(std::move(before)),
        after_(std::move(after)),
        conditions_(conditions_of(tree)) {
    std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
    holds_.resize(conditions_.size());
    keeps_.resize(tree.numbers.constants.size());
    for (size_t trial = 0; trial < kTrials; ++trial) {
      const Numbers& numbers = trials_.emplace_back(draw_numbers(tree, random));
      for (size_t index = 0; index < holds_.size(); ++index)
        holds_[index][trial] = conditions_[index].holds(numbers);
      for (size_t index = 0; index < keeps_.size(); ++index)
        keeps_[index][trial] = numbers.constants[index] == tree.numbers.constants[index];
    }
  }

  std::vector<Draft> drafts() {
    for (const Recipe& recipe : recipes()) {
      const Trials wrong = wrong_trials(recipe);
      for (uint32_t fixed = 0; fixed < 1U << keeps_.size(); ++fixed) {
        Guess guess{recipe, fixed, {}, ~Trials()};
        for (size_t index = 0; index < keeps_.size(); ++index) {
          if ((fixed >> index & 1) != 0) guess.allowed &= keeps_[index];
        }
        narrow(guess, wrong, 0);
      }
    }
    std::vector<Draft> drafts;
    drafts.reserve(best_.size());
    for (const Guess& guess : best_) drafts.push_back(draft_of(guess));
    return drafts;
  }

 private:
  struct Guess {
    Recipe recipe;
    uint32_t fixed;  // a bit for each constant that stays as it is
    std::vector<size_t> conditions;
    Trials allowed;

    // A clause has to earn its place.
    double score() const {
      return static_cast<double>(allowed.count()) * (1 - (0.02 * static_cast<double>(conditions.size())));
    }
  };

  std::vector<Recipe> recipes() const {
    const std::vector<Formula> stock = formulas_for(tree_.shape);
    std::vector<Recipe> all(1);
    for (int64_t index = 0; index < std::ssize(replacement_.constants); ++index) {
      const uint64_t value = replacement_.constants[index];
      const unsigned bits = bits_of_constant(tree_.shape, replacement_, index);
      std::vector<Formula> fitting{literal_formula(value, bits)};
      for (const Formula& formula : stock) {
        if (bits == 32 && fitting.size() <= kMostFormulas && formula.value(tree_.numbers) == value)
          fitting.push_back(formula);
      }
      std::vector<Recipe> longer;
      for (const Formula& formula : fitting) {
        for (Recipe recipe : all) {
          recipe.push_back(formula);
          if (longer.size() < kMostRecipes) longer.push_back(std::move(recipe));
        }
      }
      all = std::move(longer);
    }
    return all;
  }

  Trials wrong_trials(const Recipe& recipe) {
    std::mt19937_64 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed)
    Trials wrong;
    for (size_t trial = 0; trial < kTrials; ++trial) {
      const Numbers& numbers = trials_[trial];
      before_.code.constants = numbers.constants;
      for (size_t index = 0; index < recipe.size(); ++index)
        after_.code.constants[index] = recipe[index].value(numbers);
      for (size_t count = 0; count < kInputsPerTrial && !wrong[trial]; ++count) {
        const Inputs inputs = draw_inputs(tree_.shape, numbers, random);
        const std::optional<uint64_t> wanted = before_(inputs);
        wrong[trial] = wanted && !will_do(tree_.shape, *wanted, after_(inputs));
      }
    }
    return wrong;
  }

  // Adds conditions from `first` on until no wrong trial is left.
  void narrow(Guess& guess, const Trials& wrong, size_t first) {
    if (best_.size() == kMostDrafts && guess.score() <= best_.back().score()) return;
    const Trials left = guess.allowed & wrong;
    if (left.none()) return keep(guess);
    const Trials allowed = guess.allowed;
    for (size_t index = first; index < holds_.size() && guess.conditions.size() < kMostClauses; ++index) {
      if ((left & ~holds_[index]).none()) continue;
      guess.conditions.push_back(index);
      guess.allowed = allowed & holds_[index];
      narrow(guess, wrong, index + 1);
      guess.conditions.pop_back();
    }
    guess.allowed = allowed;
  }

  void keep(const Guess& guess) {
    const auto is_as_good = [&](const Guess& other) {
      return other.allowed == guess.allowed && other.score() >= guess.score();
    };
    if (std::ranges::any_of(best_, is_as_good)) return;
    best_.insert(std::ranges::upper_bound(best_, guess.score(), std::greater(), &Guess::score), guess);
    if (best_.size() > kMostDrafts) best_.pop_back();
  }

  // Of those trials, the one that differs least from the tree.
  std::optional<Numbers> plainest(const Trials& among) const {
    std::optional<Numbers> best;
    size_t least = SIZE_MAX;
    for (size_t trial = 0; trial < kTrials; ++trial) {
      size_t changes = trials_[trial].zeros != tree_.numbers.zeros ? 1 : 0;
      for (const Trials& kept : keeps_) changes += kept[trial] ? 0 : 1;
      if (!among[trial] || changes >= least) continue;
      least = changes;
      best = trials_[trial];
    }
    return best;
  }

  Draft draft_of(const Guess& guess) const {
    Draft draft{tree_, replacement_};
    Trials passed = ~Trials();
    for (size_t index = 0; index < keeps_.size(); ++index) {
      draft.is_free.push_back((guess.fixed >> index & 1) == 0 && tree_.shape.constant_bits[index] == 32);
      if (!draft.is_free.back()) passed &= keeps_[index];
    }
    for (const Formula& formula : guess.recipe) draft.formulas.push_back(formula.text);
    for (const size_t index : guess.conditions) {
      draft.clauses.push_back(
          {conditions_[index].label, conditions_[index].text, {plainest(passed & ~holds_[index])}});
      passed &= holds_[index];
    }
    for (size_t index = 0; index < guess.recipe.size(); ++index) ask_for_inline(guess, index, passed, draft);
    return draft;
  }

  // A literal in the place of an inline constant may cost more than the rule saves.
  void ask_for_inline(const Guess& guess, size_t constant, Trials& passed, Draft& draft) const {
    const Gpu& gpu = *tree_.shape.gpu;
    const Formula& formula = guess.recipe[constant];
    Trials is_inline;
    for (size_t trial = 0; trial < kTrials; ++trial)
      is_inline[trial] = gpu.is_inline(formula.value(trials_[trial]), {ValueType::kInt, 1, 32});
    const std::optional<Numbers> breach = plainest(passed & ~is_inline);
    if (!breach || !gpu.is_inline(replacement_.constants[constant], {ValueType::kInt, 1, 32})) return;
    Code dearer = replacement_;
    dearer.constants[constant] = formula.value(*breach);
    const Shape& shape = tree_.shape;
    const bool is_new = std::ranges::count(breach->constants, dearer.constants[constant]) == 0;
    if (is_cheaper(gpu.price(dearer, shape.inputs),
                   gpu.price(shape.code(is_new ? tree_.numbers.constants : breach->constants), shape.inputs)))
      return;
    draft.clauses.push_back({"no_literal", fmt::format("is_inline({})", formula.text), {breach}});
    passed &= is_inline;
  }

  const Tree& tree_;
  const Code& replacement_;
  Runner before_, after_;
  std::vector<Condition> conditions_;
  std::vector<Numbers> trials_;
  std::vector<Trials> holds_;  // by condition
  std::vector<Trials> keeps_;  // by constant: where it is the tree's own
  std::vector<Guess> best_;
};

}  // namespace

Draft literal_draft(const Tree& tree, const Code& replacement) {
  Draft draft{tree, replacement, std::vector<bool>(tree.numbers.constants.size())};
  for (int64_t index = 0; index < std::ssize(replacement.constants); ++index)
    draft.formulas.push_back(
        constant_text(replacement.constants[index], bits_of_constant(tree.shape, replacement, index)));
  for (const Condition& condition : conditions_of(tree)) {
    if (condition.label == "zeros") draft.clauses.push_back({condition.label, condition.text});
  }
  return draft;
}

std::vector<Draft> general_drafts(const Tree& tree, const Code& replacement) {
  const Gpu& gpu = *tree.shape.gpu;
  std::optional<Runner> before = Runner::of(gpu, tree.shape.code(tree.numbers.constants));
  std::optional<Runner> after = Runner::of(gpu, replacement);
  if (!before || !after) return {};
  return Generaliser(tree, replacement, std::move(*before), std::move(*after)).drafts();
}

std::vector<WhereClause> float_clauses(const Shape& shape) {
  std::vector<WhereClause> clauses;
  if (!shape.has_flag(kFloatArithmetic)) return clauses;
  for (int index = 0; index < std::ssize(shape.nodes); ++index) {
    for (const auto& [word, flag] : kInstrFlagWords) {
      if ((shape.nodes[index].flags & flag & kFastMathFlags) == 0) continue;
      clauses.push_back({fmt::format("{}_{}", node_label(shape, index), word),
                         fmt::format("{}({})", word, node_label(shape, index)),
                         {.node = index, .dropped_flag = flag}});
    }
  }
  const Subtarget& subtarget = shape.gpu->subtarget();
  for (const ModeField& field : subtarget.description().mode_fields) {
    if (!subtarget.on_all(field.stated_on)) continue;
    clauses.push_back({std::string(field.name.view()),
                       fmt::format("{}mode.{}", shape.gpu->mode(field) ? "" : "!", field.name.view()),
                       {.flipped = &field}});
  }
  return clauses;
}

void ask_for_gain(Draft& draft) {
  const Shape& shape = draft.tree.shape;
  const Code whole = shape.code(draft.tree.numbers.constants);
  gcn::Work of_root = shape.gpu->price(whole, shape.inputs);
  of_root.add(shape.gpu->price({{whole.nodes.begin(), whole.nodes.end() - 1}, whole.constants}, shape.inputs),
              -1);
  if (is_cheaper(shape.gpu->price(draft.replacement, shape.inputs), of_root)) return;
  for (int index = 0; index + 1 < std::ssize(shape.nodes); ++index)
    draft.clauses.push_back(
        {"only_user", fmt::format("one_user({})", node_name(shape, index)), {.node = index}});
}

}  // namespace remir::mine
