#include "dsl/meaning/simplify.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace remir {
namespace {

// Every slot is set once, so a value may move to its only use.
class Simplifier {
 public:
  explicit Simplifier(uint32_t slots) : uses_(slots), moved_(slots) {}

  bool is_used(uint32_t slot) const { return uses_[slot] != 0; }

  void count_and_prune(Expr& expr) {
    if (expr.kind == Expr::kVariable) ++uses_[expr.slot];
    if (expr.kind != Expr::kLet) {
      for (Expr& argument : expr.arguments) count_and_prune(argument);
      return;
    }
    count_and_prune(expr.arguments[1]);
    if (is_used(expr.slot)) {
      count_and_prune(expr.arguments[0]);
    } else {
      keep_body(expr);
    }
  }

  void inline_single_uses(Expr& expr) {
    while (expr.kind == Expr::kLet && uses_[expr.slot] == 1) {
      moved_[expr.slot] = std::move(expr.arguments[0]);
      keep_body(expr);
    }
    if (expr.kind == Expr::kVariable && moved_[expr.slot]) {
      expr = *std::exchange(moved_[expr.slot], std::nullopt);
      inline_single_uses(expr);
      return;
    }
    for (Expr& argument : expr.arguments) inline_single_uses(argument);
  }

 private:
  static void keep_body(Expr& let) {
    Expr body = std::move(let.arguments[1]);
    let = std::move(body);
  }

  std::vector<uint32_t> uses_;
  std::vector<std::optional<Expr>> moved_;
};

template <class Visit>
void for_each_expr(MeaningStep& step, Visit visit) {
  if (step.guard) visit(*step.guard);
  std::ranges::for_each(step.values, visit);
}

}  // namespace

void simplify(Meaning& meaning) {
  Simplifier simplifier(meaning.slot_count);
  const auto is_dead = [&](const MeaningStep& step) {
    return step.kind == MeaningStep::kLet && !simplifier.is_used(step.slot);
  };
  for (size_t i = meaning.steps.size(); i-- > 0;) {
    MeaningStep& step = meaning.steps[i];
    if (!is_dead(step)) for_each_expr(step, [&](Expr& expr) { simplifier.count_and_prune(expr); });
  }
  std::erase_if(meaning.steps, is_dead);
  std::erase_if(meaning.inputs, [&](const Meaning::Input& input) { return !simplifier.is_used(input.slot); });
  for (MeaningStep& step : meaning.steps)
    for_each_expr(step, [&](Expr& expr) { simplifier.inline_single_uses(expr); });
}

}  // namespace remir
