#include "dsl/interpret/interpreter.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/builtins/builtins.h"
#include "engine/safety/safety.h"

namespace remir {
namespace {

class Interpreter : public Host {
 public:
  Interpreter(Match& match, const Rule& rule, std::span<Value> slots)
      : match_(match), rule_(rule), slots_(slots) {}

  bool run(const std::vector<Statement>& statements) {
    return std::ranges::all_of(statements, [&](const Statement& statement) { return step(statement); });
  }

  Value call(const Expr& call, std::span<const Value> arguments) override {
    const Value result = builtins_[call.slot].apply(match_, arguments.data());
    if (match_.is_explaining && result.kind() != Value::kHandle && call.source.data() != nullptr)
      answers_.emplace_back(&call, result);
    return result;
  }

 private:
  Value value_of(const Expr& expr) { return evaluate(expr, slots_, *this); }

  bool step(const Statement& statement) {
    if (match_.is_explaining && statement.clause >= 0) {
      match_.notes.clear();
      answers_.clear();
    }
    switch (statement.kind) {
      case Statement::kLet:
        slots_[statement.slot] = value_of(statement.expr);
        return statement.clause < 0 || slots_[statement.slot].is_defined() || stop(statement);
      case Statement::kCheck: return value_of(statement.expr).is_true() || stop(statement);
      case Statement::kDo: return value_of(statement.expr), true;
      case Statement::kEither: return run(statement.branches[match_.choose(statement.branches.size())]);
      case Statement::kIf: return run(statement.branches[match_.holds(value_of(statement.expr)) ? 0 : 1]);
      case Statement::kFor:
        for (size_t index = 0, count = match_.repetitions(value_of(statement.expr)); index < count; ++index) {
          slots_[statement.slot] = Value::integer(index);
          run(statement.branches[0]);
        }
    }
    return true;
  }

  bool stop(const Statement& statement) {
    if (match_.is_explaining && statement.clause > match_.furthest.rank) note_values(statement);
    return match_.stop(statement.clause, rule_.clauses[statement.clause].label);
  }

  void add_note(std::string text) {
    if (std::ranges::count(match_.notes, text) == 0) match_.notes.push_back(std::move(text));
  }

  // The built-ins have said what they could; this adds the numbers behind the rule's names.
  void note_values(const Statement& statement) {
    const bool is_where = rule_.clauses[statement.clause].label != "match";
    const bool is_explained = !match_.notes.empty();
    for (const auto& [call, answer] : answers_) {
      const bool says_nothing = call == &statement.expr && answer.kind() == Value::kBool;
      if (is_where && !says_nothing) add_note(fmt::format("{} = {}", call->source, match_.describe(answer)));
    }
    note_variables(statement.expr, is_where, !is_explained);
  }

  void note_variables(const Expr& expr, bool is_where, bool shows_handles) {
    for (const Expr& argument : expr.arguments) note_variables(argument, is_where, shows_handles);
    if (expr.kind != Expr::kVariable) return;
    const Value& value = slots_[expr.slot];
    const std::string_view name = rule_.slot_names[expr.slot];
    if (value.kind() == Value::kHandle && !shows_handles) return;
    if (!name.empty()) return add_note(fmt::format("{} = {}", name, match_.describe(value)));
    if (!is_where) add_note("found " + match_.describe(value));
  }

  Match& match_;
  const Rule& rule_;
  std::span<Value> slots_;
  const Builtin* builtins_ = all_builtins().data();
  std::vector<std::pair<const Expr*, Value>> answers_;
};

bool attempt(Match& match) {
  const Rule& rule = *rule_of(*match.rule);
  // Each slot is written before it is read.
  std::vector<Value>& slots = match.interpreter_slots;
  if (slots.size() < rule.slot_names.size()) slots.resize(rule.slot_names.size());
  if (match.is_explaining) std::fill_n(slots.begin(), rule.slot_names.size(), Value());
  Interpreter interpreter(match, rule, slots);
  return interpreter.run(rule.match) && match.begin_emit() && interpreter.run(rule.emit) && commit(match);
}

}  // namespace

RuleEntry interpreted(const Rule& rule) { return {rule.name, attempt, &rule, rule.refuses}; }

}  // namespace remir
