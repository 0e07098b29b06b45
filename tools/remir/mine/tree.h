#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

#include "engine/target/description.h"

// Small trees of instructions, apart from the function that they were found in. See docs/mining.md.
namespace remir::mine {

class Gpu;

// What a register holds.
struct Sort {
  unsigned bits = 0;
  bool is_per_lane = false;
  bool is_mask = false;  // a bit for each lane

  auto operator<=>(const Sort&) const = default;
};

struct Argument {
  enum Kind : uint8_t {
    kSetting,  // `number` itself, such as a clamp
    kInput,    // these three: `number` is an index
    kConstant,
    kNode,
    kActiveLanes,
  };

  Kind kind = kSetting;
  int64_t number = 0;

  auto operator<=>(const Argument&) const = default;
};

struct Node {
  const OpcodeInfo* opcode = nullptr;
  std::vector<Argument> arguments;  // for each operand after the results, of which only the first is read
  Sort sort;
  uint32_t flags = 0;

  const OperandInfo& operand(size_t argument) const { return opcode->operands[opcode->results + argument]; }
  auto operator<=>(const Node&) const = default;
};

// Instructions that compute one value, producers first.
struct Code {
  std::vector<Node> nodes;
  std::vector<uint64_t> constants;
  Argument result;
};

// The numbers in which two trees of one shape may differ.
struct Numbers {
  std::vector<uint64_t> constants;
  std::vector<uint64_t> zeros;  // of each input, the bits that are known to be 0

  auto operator<=>(const Numbers&) const = default;
};

// Each node but the last has one user, which is a later node.
struct Shape {
  const Gpu* gpu = nullptr;
  std::vector<Node> nodes;
  std::vector<Sort> inputs;
  std::vector<unsigned> constant_bits;

  const Node& root() const { return nodes.back(); }
  bool has_flag(uint32_t opcode_flags) const {
    return std::ranges::any_of(nodes, [&](const Node& node) { return node.opcode->is(opcode_flags); });
  }
  Code code(const std::vector<uint64_t>& constants) const {
    return {nodes, constants, {Argument::kNode, std::ssize(nodes) - 1}};
  }
  auto operator<=>(const Shape&) const = default;
};

struct Tree {
  Shape shape;
  Numbers numbers;
};

inline uint64_t low_bits(unsigned count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

}  // namespace remir::mine
