#include "dsl/authoring/lint/repetitions.h"

#include <algorithm>
#include <optional>

namespace remir::lint {
namespace {

std::optional<Value> constant_of(const Expr& expr) {
  if (expr.kind == Expr::kConstant) return expr.constant;
  if (expr.kind != Expr::kPrimitive) return std::nullopt;
  std::vector<Value> arguments;
  for (const Expr& argument : expr.arguments) {
    const std::optional<Value> value = constant_of(argument);
    if (!value) return std::nullopt;
    arguments.push_back(*value);
  }
  return expr.primitive->apply(arguments.data());
}

// Of two `if`s in a row, the longer arms may exclude each other. So one `if` at a time takes its longer arm.
struct Span {
  double least = 0, most = 0;
};

Span span_of(const std::vector<Statement>& statements) {
  double least = 0;
  double extra = 0;
  for (const Statement& statement : statements) {
    Span own;
    if (statement.kind == Statement::kIf) {
      const Span first = span_of(statement.branches[0]);
      const Span second = span_of(statement.branches[1]);
      own = {std::min(first.least, second.least), std::max(first.most, second.most)};
    } else if (statement.kind == Statement::kFor) {
      const Span round = span_of(statement.branches[0]);
      const std::optional<Value> count = constant_of(statement.expr);
      const double rounds = count ? std::max(static_cast<double>(count->as_signed()), 0.0) : 0;
      own.least = rounds * (1 + round.least);
      own.most =
          count && rounds == 0 ? 0 : (std::max(rounds, 1.0) * (1 + round.least)) + round.most - round.least;
    }
    least += own.least;
    extra = std::max(extra, own.most - own.least);
  }
  return {least, least + extra};
}

}  // namespace

double known_repetitions(const Rule& rule) { return span_of(rule.emit).most; }

}  // namespace remir::lint
