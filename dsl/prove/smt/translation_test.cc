#include <doctest/doctest.h>

#include <array>
#include <chrono>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "dsl/prove/smt/sampler.h"
#include "dsl/prove/smt/solver.h"
#include "dsl/prove/smt/term.h"
#include "engine/expr/ops.h"

namespace remir::prove {
namespace {

Deadline soon() { return std::chrono::steady_clock::now() + std::chrono::minutes(2); }

// Applications of a primitive to unknowns that are then pinned to edge values.
class Cases {
 public:
  explicit Cases(const Primitive& primitive) : primitive_(primitive) {}

  // Whether Z3 can find a case in which it differs from the evaluator.
  bool differ(Solver& solver, Precision precision, bool negate = true) {
    return solver.ask(graph_.both(pinned_, negate ? graph_.negation(agrees_) : agrees_), precision, soon())
        .has_value();
  }

  // False if the arguments that it drew are a misuse.
  bool draw(std::mt19937_64& random) {
    std::vector<Term> arguments;
    std::vector<Value> values;
    const unsigned width = std::array{1U, 5U, 16U, 16U, 32U, 32U, 32U, 64U, 64U, 128U}[random() % 10];
    Term pinned = pinned_;
    std::string text(primitive_.name);
    for (unsigned i = 0; i < primitive_.arity; ++i) {
      const bool is_width = i > 0 && i + 1 == primitive_.arity && takes_width();
      const Term variable = graph_.variable("x" + std::to_string(count_++), width);
      const Value pattern = Value::bits(width, edge_pattern(width, random));
      const uint64_t kind = random() % 9;
      const Term fixed = is_width ? graph_.integer(std::array{3, 16, 32, 64, 128}[random() % 5])
                                  : as_kind(kind, graph_.constant(pattern));
      const bool is_open = !is_width && kind != 8 && random() % 5 != 0;
      arguments.push_back(is_open ? as_kind(kind, variable) : fixed);
      values.push_back(fixed->constant);
      pinned = graph_.both(graph_.equal(variable, graph_.constant(pattern)), pinned);
      text += " " + to_string(fixed->constant) + ":" + std::to_string(fixed->shape.width);
    }
    const Value expected = primitive_.apply(values.data());
    const Term result = graph_.apply(primitive_, arguments);
    if (result->is_constant()) {
      CHECK_MESSAGE(result == graph_.constant(expected), text);
      return false;
    }
    CHECK_MESSAGE((expected.is_defined() ? result->shape == type_of(expected) : !result->is_total), text);
    pinned_ = pinned;
    agrees_ = graph_.both(agreement(result, expected), agrees_);
    description += text + " = " + to_string(expected) + "\n";
    return true;
  }

  std::string description;

 private:
  bool takes_width() const {
    const std::string_view name = primitive_.name;
    return name.ends_with("ext") || name.starts_with("to_") || name.starts_with("fits_") || name == "trunc" ||
           name == "extract";
  }

  Term as_kind(uint64_t kind, Term bits) {
    if (kind == 0) return graph_.apply("bit", {bits, graph_.integer(0)});
    if (kind == 8)
      return graph_.apply("mul",
                          {graph_.apply("signed", {bits}), graph_.constant(Value::float_literal(0.3))});
    return graph_.apply(std::array{"signed", "signed", "bits", "bits", "bits", "float", "float"}[kind - 1],
                        {bits});
  }

  Term agreement(Term result, const Value& expected) {
    if (!expected.is_defined()) return graph_.negation(graph_.known(result));
    const auto pattern = [&](Term term) {
      if (expected.kind() != Value::kFloat) return term;
      return graph_.apply("bits", {expected.width() == 0 ? graph_.apply("f64", {term}) : term});
    };
    return graph_.holds(graph_.equal(pattern(result), pattern(graph_.constant(expected))));
  }

  const Primitive& primitive_;
  TermGraph graph_;
  Term pinned_ = graph_.truth(true);
  Term agrees_ = graph_.truth(true);
  int count_ = 0;
};

TEST_CASE("Z3 and the evaluator give the same answer for every primitive") {
  Solver solver;
  std::mt19937_64 random(all_primitives().size());
  for (const Primitive& primitive : all_primitives()) {
    if (primitive.name == "approximate") continue;
    for (int round = 0; round < 3; ++round) {
      Cases cases(primitive);
      for (int drawn = 0, tries = 0; drawn < 12 && tries < 2000; ++tries) drawn += cases.draw(random) ? 1 : 0;
      INFO(cases.description);
      CHECK_FALSE(cases.differ(solver, Precision::kExact));
      if (round == 0)
        CHECK_MESSAGE(cases.differ(solver, Precision::kStructure, false), "the abstraction excludes it");
    }
  }
}

TEST_CASE("the simplifier keeps the value of nested terms") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    // The same term is built over unknowns, and over their values, which only the evaluator then folds.
    TermGraph graph;
    Assignment values;
    std::vector<std::pair<Term, Term>> pool;
    const unsigned width = std::array{4U, 8U, 32U}[random() % 3];
    for (const char* name : {"a", "b"}) {
      const Term variable = graph.variable(name, width);
      pool.emplace_back(variable,
                        graph.constant(values[variable] = Value::bits(width, edge_pattern(width, random))));
    }
    for (int step = 0; step < 8; ++step) {
      const auto a = pool[random() % pool.size()];
      const auto b = pool[random() % pool.size()];
      const uint64_t kind = random() % 9;
      const unsigned low = random() % 3 * width / 2;
      const unsigned bits = (1 + (random() % 3)) * width / 2;
      const auto build = [&](Term x, Term y) {
        const auto both_signed = [&](std::string_view name) {
          return graph.extract(graph.apply(name, {graph.apply("signed", {x}), graph.apply("signed", {y})}), 0,
                               width);
        };
        const Term index = graph.apply("unsigned", {graph.extract(y, 0, 2)});
        switch (kind) {
          case 0: return graph.extract(x, low, bits);
          case 1:
            return graph.apply("concat", {graph.extract(x, low + bits, bits), graph.extract(x, low, bits)});
          case 2: return both_signed("div");
          case 3: return both_signed("rem");
          case 4: return graph.apply("rem", {x, y});
          case 5: return graph.extract(graph.apply("popcount", {graph.apply("bit_not", {x})}), 0, width);
          case 6:
            return graph.extract(
                graph.apply("bit", {graph.apply("insert", {x, index, graph.equal(x, y)}), index}), 0, width);
          default: return graph.apply("concat", {x, y});
        }
      };
      const auto& [open, fixed] = pool.emplace_back(build(a.first, b.first), build(a.second, b.second));
      REQUIRE_MESSAGE(graph.constant(value_of(open, values)) == fixed, "round ", round, ", kind ", kind);
      CHECK((!open->is_total || !fixed->is_undefined()));
    }
  }
}

TEST_CASE("an approximate function is fixed, and no more is known of it") {
  TermGraph graph;
  Solver solver;
  const Term x = graph.variable("x", 32);
  const Term y = graph.variable("y", 32);
  const auto rcp = [&](Term of) {
    return graph.apply("bits", {graph.apply("approximate", {graph.word("rcp"), of})});
  };
  CHECK_FALSE(solver.satisfy(graph.both(graph.equal(x, y), graph.apply("ne", {rcp(x), rcp(y)})), soon()));
  const Term two = graph.constant(ops::f32(Value::integer(2)));
  CHECK_THROWS(
      solver.satisfy(graph.apply("ne", {rcp(two), graph.constant(Value::float_literal(0.5))}), soon()));
}

TEST_CASE("the solver finds a value that sampling would not") {
  TermGraph graph;
  const Term x = graph.variable("x", 32);
  const auto found = Solver().satisfy(
      graph.equal(graph.apply("mul", {x, graph.integer(3)}), graph.integer(3703701)), soon());
  CHECK(found.value_or(Assignment())[x].low() == 1234567);
}

}  // namespace
}  // namespace remir::prove
