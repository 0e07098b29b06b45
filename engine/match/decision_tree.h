#pragma once

#include <cstdint>
#include <span>

#include "engine/expr/value.h"

namespace remir {

struct OpcodeInfo;

// What a tree switches on. An instruction has one opcode, and may have several facts of each other kind.
enum class FactKind : uint8_t {
  kOpcode,
  kAskedOpcode,  // the same, but only a `where` asks for it, so another opcode is still a near miss
  kProducer,     // the opcode of an operand's producer
  kName,         // the `name_fact` of an intrinsic or a predicate
  kConstant,     // the `constant_fact` of a value that it reads
  kField,        // the same of a field, such as an offset
};

// `pattern` is of the operand's width, or has its sign extended.
constexpr uint32_t constant_fact(uint64_t pattern) { return pattern ^ (pattern >> 32) * 0x9e3779b1; }
constexpr uint32_t name_fact(Name name) { return name.id >> 32; }

// What may be true of an operand, and then is of its instruction too. The cheaper ones to find come first.
enum Trait : uint16_t {
  kRegisterUse = 1U << 0,
  kVirtualUse = 1U << 1,
  kPart = 1U << 2,              // it has a subregister
  kConstantRegister = 1U << 3,  // a register that holds a constant
  kAnyConstant = 1U << 4,       // that, or a literal that is no field
  kVirtualResult = 1U << 5,     // only asked of an instruction, as are those that speak of one
  kTwoConstants = 1U << 6,      // the instruction reads two constants
  kUnread = 1U << 7,            // the instruction has results, and nothing reads a virtual one
  kConstantOrField = 1U << 8,
  kFloatUse = 1U << 9,
  kRepeated = 1U << 10,         // the instruction may read one value twice
  kFromVirtual = 1U << 11,      // its producer reads a virtual register
  kFromFrameIndex = 1U << 12,   // its producer has a frame index
  kFittingConstant = 1U << 13,  // its constant may be able to stand in its place
};
using Traits = uint16_t;
// One walk over the operands finds these.
inline constexpr Traits kSurveyed = kUnread - 1;

// A built-in that asks only the description, and has to give something other than false.
struct OpcodeTest {
  Value (*answer)(const OpcodeInfo& opcode, const Value& first, const Value& second);
  Value argument;
};

// A trie over facts, which the rules of a step share. Only the rule of a leaf that an instruction reaches and
// passes can match it. "Picked" is the operand that the root's first `for S` stands for.
struct DecisionTree {
  struct Node {
    uint32_t first_switch, switch_count;
    uint32_t first_leaf, leaf_count;
  };
  struct Switch {
    FactKind kind;
    bool is_of_picked;
    Traits traits;  // that all leaves below ask for
    uint32_t first_edge, edge_count;
    uint64_t filter;  // bit `fact % 64` of each edge
  };
  struct Edge {
    uint32_t fact;
    uint32_t node;
  };
  struct Leaf {
    uint32_t rule;
    Traits traits, picked_traits;
    uint32_t first_test, test_count;
  };

  std::span<const Node> nodes;  // the first is the root
  std::span<const Switch> switches;
  std::span<const Edge> edges;  // sorted within a switch
  std::span<const Leaf> leaves;
  std::span<const OpcodeTest> tests;
};

}  // namespace remir
