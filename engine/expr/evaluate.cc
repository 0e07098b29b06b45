#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/expr/expr.h"

namespace remir {
namespace {

// Most operands are leaves, which need no call.
inline Value operand(const Expr& expr, std::span<Value> slots, Host& host) {
  if (expr.kind == Expr::kVariable) return slots[expr.slot];
  if (expr.kind == Expr::kConstant) return expr.constant;
  return evaluate(expr, slots, host);
}

Value call_primitive(const Expr& expr, std::span<Value> slots, Host& host) {
  const Expr* arguments = expr.arguments.data();
  if (expr.primitive->arity == 1) {
    const Value value = operand(arguments[0], slots, host);
    return expr.primitive->apply(&value);
  }
  if (expr.primitive->arity == 2) {
    const std::array values = {operand(arguments[0], slots, host), operand(arguments[1], slots, host)};
    return expr.primitive->apply(values.data());
  }
  const std::array values = {operand(arguments[0], slots, host), operand(arguments[1], slots, host),
                             operand(arguments[2], slots, host)};
  return expr.primitive->apply(values.data());
}

[[gnu::noinline]] Value call_host(const Expr& expr, std::span<Value> slots, Host& host) {
  const size_t count = expr.arguments.size();
  std::array<Value, 4> few;
  std::vector<Value> many(count > few.size() ? count : 0);
  const std::span<Value> values(many.empty() ? few.data() : many.data(), count);
  for (size_t i = 0; i < count; ++i) values[i] = operand(expr.arguments[i], slots, host);
  return host.call(expr, values);
}

// The first operand that is not `neutral` decides.
Value connect(const Expr& expr, bool neutral, std::span<Value> slots, Host& host) {
  for (const Expr& argument : expr.arguments) {
    const Value value = operand(argument, slots, host);
    if (value.kind() != Value::kBool) return {};
    if (value.is_true() != neutral) return value;
  }
  return Value::boolean(neutral);
}

}  // namespace

Value evaluate(const Expr& expr, std::span<Value> slots, Host& host) {
  for (const Expr* at = &expr;;) {
    switch (at->kind) {
      case Expr::kConstant: return at->constant;
      case Expr::kVariable: return slots[at->slot];
      case Expr::kPrimitive: return call_primitive(*at, slots, host);
      case Expr::kHostCall: return call_host(*at, slots, host);
      case Expr::kAnd:
      case Expr::kOr: return connect(*at, at->kind == Expr::kAnd, slots, host);
      case Expr::kIf: {
        const Value condition = operand(at->arguments[0], slots, host);
        if (condition.kind() != Value::kBool) return {};
        at = &at->arguments[condition.is_true() ? 1 : 2];
        break;
      }
      case Expr::kLet:
        slots[at->slot] = operand(at->arguments[0], slots, host);
        at = &at->arguments[1];
        break;
    }
  }
}

}  // namespace remir
