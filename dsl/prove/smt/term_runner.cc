#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include "dsl/prove/smt/term.h"

namespace remir::prove {
namespace {

Value scramble(Term function, const std::vector<Value>& arguments) {
  constexpr UInt128 kOdd = UInt128{0x9e3779b97f4a7c15} << 64 | 0xd1b54a32d192ed03;
  UInt128 state = 1;
  for (const char letter : function->name) state = (state + letter) * kOdd;
  for (const Value& argument : arguments) {
    if (!argument.is_defined()) return {};
    state = (state ^ argument.raw()) * kOdd;
    state ^= state >> 67;
  }
  return Value::bits(function->shape.width, state);
}

Value compute(Term term, const std::vector<Value>& arguments, const Assignment& assignment) {
  switch (term->kind) {
    case TermNode::kConstant: return term->constant;
    case TermNode::kVariable: {
      const auto found = assignment.find(term);
      return found != assignment.end() ? found->second : value_for(term, 0);
    }
    case TermNode::kPrimitive: return term->primitive->apply(arguments.data());
    case TermNode::kIf:
      return arguments[0].is_defined() ? arguments[arguments[0].is_true() ? 1 : 2] : Value();
    case TermNode::kKnown: return Value::boolean(arguments[0].is_defined());
    case TermNode::kFunction: break;
  }
  return scramble(term, arguments);
}

}  // namespace

std::vector<Term> terms_below(std::span<const Term> roots) {
  std::unordered_set<Term> seen;
  std::vector<Term> terms;
  const auto visit = [&](Term term) {
    if (seen.insert(term).second) terms.push_back(term);
  };
  std::ranges::for_each(roots, visit);
  for (size_t next = 0; next < terms.size();) std::ranges::for_each(terms[next++]->arguments, visit);
  std::ranges::sort(terms, ById());
  return terms;
}

Value value_for(Term variable, UInt128 pattern) {
  if (variable->shape.kind == Value::kBool) return Value::boolean((pattern & 1) != 0);
  return Value::bits(variable->shape.width, pattern);
}

TermRunner::TermRunner(std::span<const Term> roots) : terms_(terms_below(roots)), values_(terms_.size()) {
  for (const Term term : terms_) {
    position_.emplace(term, position_.size());
    for (const Term argument : term->arguments) argument_positions_.push_back(position_.at(argument));
  }
}

void TermRunner::run(const Assignment& assignment) {
  const uint32_t* position = argument_positions_.data();
  std::vector<Value> arguments;
  for (size_t i = 0; i < terms_.size(); ++i) {
    arguments.resize(terms_[i]->arguments.size());
    for (Value& argument : arguments) argument = values_[*position++];
    values_[i] = compute(terms_[i], arguments, assignment);
  }
}

Value value_of(Term term, const Assignment& assignment) {
  TermRunner runner({&term, 1});
  runner.run(assignment);
  return runner[term];
}

}  // namespace remir::prove
