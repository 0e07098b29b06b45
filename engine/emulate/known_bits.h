#pragma once

#include <optional>
#include <span>

#include "engine/expr/expr.h"

// Expressions evaluated on values that are known only in part.
namespace remir {

// The values of one kind and width that have some bits in common. An integer counts as 128 bits.
struct KnownBits {
  Value::Kind kind = Value::kUndefined;  // if even that is not known
  unsigned width = 0;
  UInt128 zeros = 0, ones = 0;
  unsigned signs = 1;  // at least so many of the top bits are equal
  Value word;          // if it is one, or a float literal

  static KnownBits of(const Value& value);
  static KnownBits any(unsigned width, Value::Kind kind = Value::kBits);

  // Empty unless there is only one.
  std::optional<Value> exact() const;
};

// All that either allows.
KnownBits either_of(const KnownBits& first, const KnownBits& second);
// As the primitives of these names.
KnownBits extract(const KnownBits& value, unsigned low, unsigned width);
KnownBits concat(const KnownBits& high, const KnownBits& low);

// `expr` is part of a meaning. Whatever defined value it has for inputs that `slots` allow, the result
// allows.
KnownBits evaluate_known(const Expr& expr, std::span<KnownBits> slots);

}  // namespace remir
