#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/expr/value.h"

namespace remir {

// An operator or a pure built-in. The evaluator calls `apply`, generated C++ calls the same function by
// `name`, and the prover translates by `name`.
struct Primitive {
  std::string_view name;       // the function in namespace remir::ops, such as `add` or `signed_`
  std::string_view spelling;   // what users write, such as `signed`
  std::string_view signature;  // a letter for each argument, then the result: b bool, n number, w word, a any
  uint8_t arity;
  Value (*apply)(const Value* arguments);
};

std::span<const Primitive> all_primitives();
// By either of its names; null if there is none.
const Primitive* find_primitive(std::string_view name);

// A checked expression. Calls of a file's own `fn`s have been resolved to kLet and their bodies.
struct Expr {
  enum Kind : uint8_t {
    kConstant,   // `constant`
    kVariable,   // the slot `slot`
    kPrimitive,  // `primitive` of the arguments
    kHostCall,   // what the host calls `name`, of the arguments: `one_user`, `mode.ieee`, `load`
    kAnd,        // these three evaluate only what they need
    kOr,
    kIf,
    kLet,  // puts the first argument in `slot`, then gives the second
  };

  Kind kind = kConstant;
  uint32_t slot = 0;  // for a host call, a number of the host's own choosing
  Value constant;
  const Primitive* primitive = nullptr;
  std::string_view name;
  std::string_view source;  // its text, for messages
  std::vector<Expr> arguments;
};

class Host {
 public:
  virtual ~Host() = default;
  virtual Value call(const Expr& call, std::span<const Value> arguments) = 0;
};

// An undefined operand makes kAnd, kOr and kIf undefined too, unless it is not needed.
Value evaluate(const Expr& expr, std::span<Value> slots, Host& host);

}  // namespace remir
