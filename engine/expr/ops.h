#pragma once

#include <type_traits>

#include "engine/expr/value.h"

// Each primitive gives an undefined value if an argument is undefined or misused.
namespace remir::ops {

// Of a signature that, with its closing zero, has this size.
template <size_t kSize>
using FunctionOf =
    std::conditional_t<kSize == 3, Value(Value),
                       std::conditional_t<kSize == 4, Value(Value, Value), Value(Value, Value, Value)>>;

#define PRIMITIVE(name, ...) FunctionOf<sizeof(__VA_ARGS__)> name;
#include "engine/expr/primitives.inc"

}  // namespace remir::ops
