#include <fmt/core.h>

#include <utility>

#include "dsl/prove/symbolic/calls.h"
#include "engine/builtins/builtins.h"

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

struct Counterpart {
  const Call* call;  // null if there is none
  bool takes_open_words;
};

// By the index in all_builtins().
const std::vector<Counterpart>& counterparts() {
  static const std::vector<Counterpart> all = [] {
    std::vector<Counterpart> found;
    for (const Builtin& builtin : all_builtins()) {
      found.push_back({is_followed(builtin.name) ? &all_calls().at(builtin.name) : nullptr,
                       is_one_of(builtin.name, {"fresh", "reclassed", "required", "physical", "known"})});
    }
    return found;
  }();
  return all;
}

Term call_builtin(Scene& scene, const Expr& call, std::vector<Term> arguments) {
  const Counterpart& counterpart = counterparts()[call.slot];
  if (counterpart.call == nullptr) {
    const Builtin& builtin = all_builtins()[call.slot];
    throw Undecided(fmt::format("the prover does not follow {}()",
                                builtin.spelling.empty() ? builtin.name : builtin.spelling));
  }
  for (Term& argument : arguments) {
    argument = scene.assumptions.resolved(argument);
    if (argument->is_mixed && !counterpart.takes_open_words) argument = scene.settled(argument);
  }
  return (*counterpart.call)(scene, arguments);
}

Term evaluate(Scene& scene, const Expr& expr) {
  return scene.graph.evaluate(expr, scene.slots, [&](const Expr& call, std::vector<Term> arguments) {
    return call_builtin(scene, call, std::move(arguments));
  });
}

// Most paths end at a check that plainly fails, for which an exception would be too slow.
bool run(Scene& scene, const std::vector<Statement>& statements) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::kEither) {
      if (!run(scene, statement.branches[scene.paths.choose(statement.branches.size())])) return false;
      continue;
    }
    const Term value = evaluate(scene, statement.expr);
    if (scene.is_wanted && !scene.is_wanted()) return false;
    if (statement.kind == Statement::kLet) {
      if (statement.clause >= 0 && value->is_undefined()) return false;
      scene.slots[statement.slot] = value;
      if (statement.clause >= 0) scene.assumptions.add(scene.graph.known(value));
    } else if (statement.kind == Statement::kCheck) {
      if (value->is_constant() && !value->is(true)) return false;
      scene.assumptions.add(value);
    } else if (statement.kind == Statement::kIf) {
      const bool holds = value->is_constant() ? value->is(true) : scene.either();
      scene.assumptions.add(value, holds);
      if ((holds || statement.branches.size() > 1) && !run(scene, statement.branches[holds ? 0 : 1]))
        return false;
    } else if (statement.kind == Statement::kFor) {
      const int count = count_of(scene.settled(value));
      if (count > kLongestLoop) throw Undecided("a loop is too long");
      for (int i = 0; i < count; ++i) {
        scene.slots[statement.slot] = scene.graph.integer(i);
        if (!run(scene, statement.branches[0])) return false;
      }
    }
  }
  return true;
}

}  // namespace

bool is_followed(std::string_view builtin) { return all_calls().contains(builtin); }

bool run_rule(Scene& scene) {
  const std::vector<OpcodeId>& roots = scene.rule.roots;
  if (scene.lines.empty()) {
    scene.new_line(roots.empty() ? scene.catalog.all_opcodes()
                                 : scene.catalog.only(
                                       scene.description().opcodes[roots[scene.paths.choose(roots.size())]]));
  }
  return run(scene, scene.rule.match) && run(scene, scene.rule.emit);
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
