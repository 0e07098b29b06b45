#pragma once

// All that a generated file needs.
#include "engine/builtins/builtins.h"
#include "engine/expr/lookup_table.h"
#include "engine/expr/ops.h"
#include "engine/match/match.h"
#include "engine/safety/safety.h"
#include "engine/strategy/rule_pass.h"

// `&&`, `||` and `if` as the evaluator has them: an unknown condition gives an unknown value.
#define REMIR_IF(condition, chosen, otherwise)                          \
  __extension__({                                                       \
    const ::remir::Value tested = (condition);                          \
    tested.kind() != ::remir::Value::kBool ? ::remir::Value()           \
    : tested.is_true()                     ? ::remir::Value(chosen)     \
                                           : ::remir::Value(otherwise); \
  })
#define REMIR_AND(first, second) REMIR_IF(first, second, ::remir::Value::boolean(false))
#define REMIR_OR(first, second) REMIR_IF(first, ::remir::Value::boolean(true), second)
