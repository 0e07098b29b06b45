#include "dsl/prove/symbolic/paths.h"

#include <algorithm>

#include "engine/expr/ops.h"

namespace remir::prove {

size_t Paths::choose(size_t count) {
  if (count == 0) throw PathEnds();
  if (count == 1) return 0;
  if (next_ == choices_.size()) choices_.push_back({0, count});
  return choices_[next_++].taken;
}

bool Paths::advance(size_t kept) {
  next_ = 0;
  while (choices_.size() > kept && ++choices_.back().taken == choices_.back().count) choices_.pop_back();
  return choices_.size() > kept;
}

void Paths::restart(size_t kept) {
  next_ = 0;
  choices_.resize(kept);
}

void Assumptions::fix(Term variable, Value value) {
  fixed_[variable] = value;
  resolved_.clear();
  for (const auto& [known, constant] : fixed_) resolved_[known] = graph_.constant(constant);
}

bool Assumptions::fixes_by_equality(Term condition, bool truth) {
  if (!condition->applies("eq")) return false;
  const bool is_turned = condition->arguments[0]->is_constant();
  Term variable = condition->arguments[is_turned ? 1 : 0];
  const Term other = condition->arguments[is_turned ? 0 : 1];
  if (truth && other->is_constant() && variable->shape.kind == Value::kInt && variable->is_total &&
      variable->applies("sub") && variable->arguments[1]->is_constant()) {
    add(graph_.equal(variable->arguments[0], graph_.apply("add", {other, variable->arguments[1]})));
    return true;
  }
  if (variable->applies("signed") || variable->applies("unsigned")) {
    if (other->shape.kind != Value::kInt) return false;
    variable = variable->arguments[0];
  }
  if (variable->kind != TermNode::kVariable || variable->shape.kind != Value::kBits || !other->is_constant())
    return false;
  const Value number = coerce(other->constant, common_type(variable->shape, other->shape));
  if (!truth &&
      (variable->shape.width != 1 || number.raw() > 1 || condition->arguments[is_turned ? 1 : 0] != variable))
    return false;
  fix(variable, value_for(variable, truth ? number.raw() : number.raw() ^ 1));
  if (!resolved(condition)->is(truth)) throw PathEnds();
  return true;
}

void Assumptions::add(Term condition, bool truth) {
  condition = resolved(condition);
  if (condition->is(truth)) return;
  if (condition->is_constant()) throw PathEnds();
  const std::vector<Term>& parts = condition->arguments;
  if (condition->kind == TermNode::kVariable) return fix(condition, Value::boolean(truth));
  if (condition->applies("logical_not")) return add(parts[0], !truth);
  for (size_t arm = 1; condition->kind == TermNode::kIf && arm < 3; ++arm) {
    if (!parts[arm]->is_constant() || parts[arm]->is(truth)) continue;
    add(parts[0], arm == 2);
    return add(parts[3 - arm], truth);
  }
  if (fixes_by_equality(condition, truth)) return;
  const std::optional<bool> known = truth_of(condition);
  if (known == !truth) throw PathEnds();
  if (!known) conditions_.push_back(truth ? condition : graph_.negation(condition));
}

std::optional<bool> Assumptions::truth_of(Term condition) {
  if (std::ranges::count(conditions_, condition) != 0) return true;
  return std::ranges::count(conditions_, graph_.negation(condition)) != 0 ? std::optional(false)
                                                                          : std::nullopt;
}

Term Assumptions::resolved(Term term) {
  if (term->is_constant() || fixed_.empty()) return term;
  const auto found = resolved_.find(term);
  return found != resolved_.end() ? found->second : graph_.substitute(term, resolved_);
}

Term Assumptions::all() {
  Term result = graph_.truth(true);
  for (const Term condition : conditions_) result = graph_.both(result, resolved(condition));
  if (result->is_constant() && !result->is(true)) throw PathEnds();
  return result;
}

}  // namespace remir::prove
