#include "engine/expr/ops.h"

#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "engine/expr/expr.h"
#include "engine/expr/float_format.h"

namespace remir {
namespace {

Value number(Int128 value) { return Value::integer(value); }
Value word32(uint32_t pattern) { return Value::bits(32, pattern); }
Value literal(double value) { return Value::float_literal(value); }

TEST_CASE("bits wrap and integers do not") {
  CHECK(to_string(ops::add(word32(0xffffffff), number(2))) == "1");
  CHECK(to_string(ops::add(ops::unsigned_(word32(0xffffffff)), number(2))) == "4294967297");
  CHECK(to_string(ops::signed_(word32(0xfffffffe))) == "-2");
  CHECK(to_string(ops::shl(number(1), number(127))) == "unknown");
  CHECK(to_string(ops::add(word32(1), Value::bits(16, 1))) == "unknown");
  CHECK(to_string(ops::div(number(1), number(0))) == "unknown");
  CHECK(to_string(ops::log2(number(1025))) == "10");
}

TEST_CASE("bits are compared by pattern") {
  CHECK(ops::eq(word32(0xffffffff), number(-1)).is_true());
  CHECK(ops::eq(word32(0xffffffff), number(0xffffffff)).is_true());
  CHECK(ops::ne(word32(0), number(Int128{1} << 32)).is_true());
  CHECK(ops::gt(word32(0xffffffff), number(0)).is_true());
  CHECK(ops::eq(Value::bits(16, 0x3c00), literal(1)).is_true());
  CHECK(ops::ne(word32(0x80000000), literal(0)).is_true());
  CHECK(ops::eq(ops::f32(word32(0x80000000)), literal(0)).is_true());
}

TEST_CASE("floats round once, to even") {
  CHECK(ops::f16(number(2049)).low() == 0x6800);
  CHECK(ops::f16(number(2051)).low() == 0x6802);
  CHECK(ops::f16(literal(65520)).low() == 0x7c00);
  CHECK(ops::f16(literal(0x1p-25)).low() == 0);
  CHECK(ops::f16(literal(0x1.8p-24)).low() == 2);
  CHECK(ops::to_float_toward_zero(literal(1e9), number(16)).low() == 0x7bff);
  CHECK(ops::f32(number((Int128{1} << 60) + (Int128{1} << 36) + 1)).low() == 0x5d800001);
  CHECK(ops::fma(word32(0x3f800001), word32(0x3f800001), word32(0xbf800002)).low() == 0x28800000);
  CHECK(ops::sqrt(ops::f32(number(-1))).low() == 0x7fc00000);
  CHECK(ops::to_signed(literal(-3e9), number(32)).low() == 0x80000000);
}

TEST_CASE("every finite half survives a double") {
  int changed = 0;
  for (uint64_t pattern = 0; pattern < 0x7c00; ++pattern) {
    changed += round_double(16, to_double(Value::float_bits(16, pattern))).low() == pattern ? 0 : 1;
  }
  CHECK(changed == 0);
}

TEST_CASE("an unknown argument makes every primitive unknown") {
  for (const Primitive& primitive : all_primitives()) {
    for (unsigned unknown = 0; unknown < primitive.arity; ++unknown) {
      std::array arguments = {word32(32), word32(32), word32(32)};
      arguments[unknown] = {};
      CHECK_MESSAGE(!primitive.apply(arguments.data()).is_defined(), std::string(primitive.name));
    }
  }
}

TEST_CASE("a condition evaluates only what it needs") {
  struct Counter : Host {
    Value call(const Expr& /*call*/, std::span<const Value> /*arguments*/) override {
      return number(++calls);
    }
    int calls = 0;
  } host;
  const Expr no{.constant = Value::boolean(false)};
  const Expr call{.kind = Expr::kHostCall};
  CHECK(to_string(evaluate({.kind = Expr::kAnd, .arguments = {no, call}}, {}, host)) == "false");
  CHECK(to_string(evaluate({.kind = Expr::kIf, .arguments = {no, call, call}}, {}, host)) == "1");
  CHECK(to_string(evaluate({.kind = Expr::kOr, .arguments = {Expr{}, call}}, {}, host)) == "unknown");
  CHECK(host.calls == 1);
}

}  // namespace
}  // namespace remir
