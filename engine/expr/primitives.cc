#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "engine/expr/expr.h"
#include "engine/expr/ops.h"

namespace remir {
namespace {

template <auto function>
Value apply(const Value* arguments) {
  if constexpr (std::is_invocable_v<decltype(function), Value>) {
    return function(arguments[0]);
  } else if constexpr (std::is_invocable_v<decltype(function), Value, Value>) {
    return function(arguments[0], arguments[1]);
  } else {
    return function(arguments[0], arguments[1], arguments[2]);
  }
}

template <auto function>
constexpr Primitive entry(std::string_view name, std::string_view signature) {
  return {.name = name,
          .spelling = name.ends_with('_') ? name.substr(0, name.size() - 1) : name,
          .signature = signature,
          .arity = static_cast<uint8_t>(signature.size() - 1),
          .apply = apply<function>};
}

constexpr std::array kPrimitives = {
#define PRIMITIVE(name, signature) entry<ops::name>(#name, signature),
#include "engine/expr/primitives.inc"
};

}  // namespace

std::span<const Primitive> all_primitives() { return kPrimitives; }

const Primitive* find_primitive(std::string_view name) {
  for (const Primitive& primitive : kPrimitives) {
    if (primitive.name == name || primitive.spelling == name) return &primitive;
  }
  return nullptr;
}

}  // namespace remir
