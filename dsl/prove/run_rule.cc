#include <fmt/core.h>

#include <utility>

#include "dsl/prove/calls.h"
#include "engine/rewrite/builtins.h"

namespace remir::prove {
namespace {

constexpr int kLongestLoop = 256;

const Calls& all_calls() {
  static const Calls calls = [] {
    Calls all;
    add_pattern_calls(all);
    add_value_calls(all);
    add_query_calls(all);
    add_emit_calls(all);
    return all;
  }();
  return calls;
}

Term call_builtin(Scene& scene, const Expr& call, std::vector<Term> arguments) {
  const Builtin& builtin = all_builtins()[call.slot];
  const auto found = all_calls().find(builtin.name);
  if (found == all_calls().end()) {
    throw Undecided(fmt::format("the prover does not follow {}()",
                                builtin.spelling.empty() ? builtin.name : builtin.spelling));
  }
  // Which class it is has no bearing on values.
  const bool takes_class =
      builtin.name == "fresh" || builtin.name == "reclassed" || builtin.name == "required";
  for (Term& argument : arguments) {
    argument = scene.assumptions.resolved(argument);
    if (argument->is_mixed && !takes_class) argument = scene.settled(argument);
  }
  return found->second(scene, arguments);
}

Term evaluate(Scene& scene, const Expr& expr) {
  return scene.graph.evaluate(expr, scene.slots, [&](const Expr& call, std::vector<Term> arguments) {
    return call_builtin(scene, call, std::move(arguments));
  });
}

void run(Scene& scene, const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::kEither) {
      run(scene, statement.branches[scene.paths.choose(statement.branches.size())]);
      continue;
    }
    const Term value = evaluate(scene, statement.expr);
    if (statement.kind == Statement::kLet) {
      scene.slots[statement.slot] = value;
      if (statement.clause >= 0) scene.assumptions.add(scene.graph.known(value));
    } else if (statement.kind == Statement::kCheck) {
      scene.assumptions.add(value);
    } else if (statement.kind == Statement::kIf) {
      const bool holds = value->is_constant() ? value->is(true) : scene.either();
      scene.assumptions.add(value, holds);
      if (holds || statement.branches.size() > 1) run(scene, statement.branches[holds ? 0 : 1]);
    } else if (statement.kind == Statement::kFor) {
      const int count = count_of(scene.settled(value));
      if (count > kLongestLoop) throw Undecided("a loop is too long");
      for (int i = 0; i < count; ++i) {
        scene.slots[statement.slot] = scene.graph.integer(i);
        run(scene, statement.branches[0]);
      }
    }
  }
}

}  // namespace

void run_rule(Scene& scene) {
  const std::vector<OpcodeId>& roots = scene.rule.roots;
  scene.new_line(roots.empty() ? scene.catalog.all_opcodes()
                               : scene.catalog.only(
                                     scene.description().opcodes[roots[scene.paths.choose(roots.size())]]));
  run(scene, scene.rule.match);
  run(scene, scene.rule.emit);
}

std::string_view word_of(Term term) {
  const std::string_view word = term->constant.kind() == Value::kWord ? term->constant.as_word() : "";
  if (!term->is_constant() || word == kOtherWord)
    throw Undecided("a name depends on a value or on the function");
  return word;
}

int count_of(Term term) {
  if (!term->is_constant()) throw Undecided("a count or an index depends on a value");
  return to_count(term->constant);
}

Call on_value(std::function<Term(Scene&, Held, Arguments)> answer) {
  return [answer = std::move(answer)](Scene& scene, Arguments arguments) {
    const Held* value = scene.held(arguments[0]);
    return value == nullptr ? scene.graph.undefined() : answer(scene, *value, arguments);
  };
}

Call on_line(std::function<Term(Scene&, Line&, Arguments)> answer) {
  return [answer = std::move(answer)](Scene& scene, Arguments arguments) {
    Line* line = scene.line(arguments[0]);
    return line == nullptr ? scene.graph.undefined() : answer(scene, *line, arguments);
  };
}

}  // namespace remir::prove
