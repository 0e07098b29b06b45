#pragma once

#include <optional>
#include <random>
#include <span>
#include <vector>

#include "engine/emulate/meaning.h"
#include "tools/remir/mine/tree.h"

// Runs code by its meanings, in a wave of which only the first lane is active. So a mask that is only right
// in the active lanes differs from one that is right in all.
namespace remir::mine {

inline constexpr uint64_t kFirstLane = 1;

// One opcode with its settings, on one thread.
class Operator {
 public:
  // Empty unless the meaning makes its first result of its explicit operands alone, each of at most 64 bits.
  static std::optional<Operator> of(const Gpu& gpu, const Node& node);
  // `arguments` are as a node's. Empty for poison.
  std::optional<uint64_t> operator()(std::span<const uint64_t> arguments) const;

 private:
  const Meaning* meaning_ = nullptr;
  int results_ = 0;
  mutable std::vector<Value> slots_;
};

using Inputs = std::vector<uint64_t>;

// The same for several, whose constants may be changed.
class Runner {
 public:
  static std::optional<Runner> of(const Gpu& gpu, const Code& code);
  std::optional<uint64_t> operator()(const Inputs& inputs) const;

  Code code;

 private:
  std::vector<Operator> operators_;
};

// Often at an edge, or next to one of the constants.
Inputs draw_inputs(const Shape& shape, const Numbers& numbers, std::mt19937_64& random);
// Whether `given` may stand for `wanted` as the result of that shape.
bool will_do(const Shape& shape, uint64_t wanted, std::optional<uint64_t> given);

}  // namespace remir::mine
