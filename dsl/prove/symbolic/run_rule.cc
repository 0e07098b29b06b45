#include "dsl/prove/symbolic/calls.h"

namespace remir::prove {
namespace {

constexpr int kLongestLoop = 256;

Term evaluate(Scene& scene, const Expr& expr) {
  return scene.graph.evaluate(expr, scene.slots, [&](const Expr& call, std::vector<Term> arguments) {
    return call_builtin(scene, static_cast<BuiltinId>(call.slot), arguments);
  });
}

// A count that depends on a value is each number in turn.
bool has_round(Scene& scene, Term count, int round) {
  if (count->is_constant() && round >= count_of(count)) return false;
  TermGraph& graph = scene.graph;
  if (!count->is_constant() && scene.either()) {
    scene.assumptions.add(graph.apply(round == 0 ? "le" : "eq", {count, graph.integer(round)}));
    return false;
  }
  if (round < kLongestLoop) return true;
  scene.assumptions.add(graph.apply("gt", {count, graph.integer(round)}));
  throw Undecided("a loop is too long");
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
      const Term count = scene.settled(value);
      for (int i = 0; has_round(scene, count, i); ++i) {
        scene.slots[statement.slot] = scene.graph.integer(i);
        if (!run(scene, statement.branches[0])) return false;
      }
    }
  }
  return true;
}

}  // namespace

bool run_rule(Scene& scene) {
  const std::vector<OpcodeId>& roots = scene.rule.roots;
  if (scene.lines.empty()) {
    scene.new_line(roots.empty() ? scene.catalog.all_opcodes()
                                 : scene.catalog.only(
                                       scene.description().opcodes[roots[scene.paths.choose(roots.size())]]));
  }
  return run(scene, scene.rule.match) && run(scene, scene.rule.emit);
}

}  // namespace remir::prove
