#include "dsl/expr/check.h"

#include <doctest/doctest.h>

#include "dsl/syntax/expression.h"

namespace remir {
namespace {

class SixScope : public Scope, public Host {
 public:
  std::optional<Typed> variable(const Place&, std::string_view name) override {
    return name == "six" ? std::optional(variable_expr(0, Type::kNumber)) : std::nullopt;
  }
  std::optional<Typed> call(const Place&, std::string_view, std::vector<Typed>&) override { return {}; }
  uint32_t new_slot() override { return slots.emplace_back(), slots.size() - 1; }
  Value call(const Expr&, std::span<const Value>) override { return {}; }

  std::vector<Value> slots{Value::integer(6)};
};

// The value of `main`, or the error.
std::string result(const std::string& text) {
  const SourceFile file("a.rules", text);
  std::vector<Diagnostic> errors;
  const std::vector<Node> items = syntax::parse_items(file, syntax::function, errors);
  REQUIRE(errors.empty());
  Functions functions;
  for (const Node& item : items) functions[item[0].text] = {&file, &item};
  SixScope scope;
  try {
    const Typed typed = check_expr(file, (*functions["main"].node)[2], scope, functions);
    return to_string(evaluate(typed.expr, scope.slots, scope));
  } catch (const InputError& error) {
    return error.diagnostics()[0].message;
  }
}

TEST_CASE("functions, lets and lists evaluate") {
  CHECK(result("fn twice(x) = x + x\nfn main() = let y = twice(six + 1); twice(y) * 0x10") == "448");
  CHECK(result("fn main() = if six in [2, 6] && six != 3 then .yes else .no") == ".yes");
  CHECK(result("fn power(x, n) = if n == 0 then 1 else x * power(x, n - 1)\nfn main() = power(six, 3)") ==
        "216");
}

TEST_CASE("mistakes are named") {
  CHECK(result("fn main() = is_pow(six)") == "unknown function 'is_pow'; did you mean 'is_pow2'?");
  CHECK(result("fn main() = six && true") == "expected a condition, but this is a number");
  CHECK(result("fn main() = six == .a") == "cannot compare a number with a word");
  CHECK(result("fn main() = log2(1, 2)") == "'log2' takes 1 argument, not 2");
  CHECK(result("fn main() = main()").ends_with("does a function call itself?"));
}

}  // namespace
}  // namespace remir
