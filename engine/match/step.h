#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// A pass of rules as plain tables, which the generator prints and the interpreter builds in memory.
namespace remir {

class Match;
struct Pass;

enum class Strategy : uint8_t { kOnce, kBottomUp, kFixpoint, kSpread, kRun, kFinishSelection };

struct StepOptions {
  bool commutes = false;
  bool repairs = false;
};

struct RuleEntry {
  std::string_view name;
  // One attempt: whether it committed a rewrite.
  bool (*attempt)(Match& match);
  const void* context = nullptr;  // for the interpreter, the Rule
  bool refuses = false;
  uint32_t fingerprint = 0;  // of a compiled rule
};

// Something that is true of an instruction: its kind in the top byte, and which one below.
using Fact = uint32_t;
inline constexpr Fact kOpcodeFact = 0;           // it has this opcode
inline constexpr Fact kProducerFact = 1U << 24;  // an operand comes from this opcode
inline constexpr Fact kConstantFact = 2U
                                      << 24;  // a value that it reads is a constant with this constant_fact
inline constexpr Fact kNameFact = 3U << 24;   // an operand is an intrinsic or a predicate with this name_fact

inline constexpr Fact kAnyConstantFact = 4U << 24;                   // a value that it reads is a constant
inline constexpr Fact kConstantRegisterFact = kAnyConstantFact | 1;  // one in a register is
inline constexpr Fact kConstantOrFieldFact = kAnyConstantFact | 2;   // one is, or some operand is no register
inline constexpr Fact kTwoConstantsFact = kAnyConstantFact | 3;      // two are

inline constexpr Fact kUnreadFact = 5U << 24;    // it has results, and nothing reads a virtual one
inline constexpr Fact kFieldFact = 6U << 24;     // a field, such as an offset, has this constant_fact
inline constexpr Fact kRepeatedFact = 7U << 24;  // it may read one value twice
// It has this opcode, which only a `where` asks for: another opcode is still a near miss.
inline constexpr Fact kAskedOpcodeFact = 8U << 24;
inline constexpr Fact kPropertyFact = 9U << 24;  // it has one of these OpcodeFlags

inline constexpr Fact kVirtualFact = 10U << 24;                // it reads a virtual register
inline constexpr Fact kPartFact = kVirtualFact | 1;            // an operand has a subregister
inline constexpr Fact kVirtualResultFact = kVirtualFact | 2;   // it writes a virtual register
inline constexpr Fact kFromVirtualFact = kVirtualFact | 3;     // an operand's producer reads one
inline constexpr Fact kFromFrameIndexFact = kVirtualFact | 4;  // an operand's producer has a frame index
// Added to one of those five: only the operands of which the previous edge's fact is true count.
inline constexpr Fact kOfTheSameOperand = 8;

// These two hand on the operands of the previous edge, or some of them.
inline constexpr Fact kAttributeFact = 11U << 24;  // its opcode has an attribute with this attribute_fact
inline constexpr Fact kFittingConstantFact =
    12U << 24;  // an operand's constant may be able to stand in its place

inline constexpr size_t kFactKinds = 13;
inline constexpr unsigned kFactKindShift = 24;
constexpr unsigned kind_of(Fact fact) { return fact >> kFactKindShift; }

// `pattern` is of the operand's width, or has its sign extended.
constexpr uint32_t constant_fact(uint64_t pattern) {
  return (pattern ^ pattern >> 24 ^ pattern >> 48) & 0xffffff;
}

constexpr uint32_t name_fact(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) hash = hash * 31 + c;
  return hash & 0xffffff;
}

constexpr uint32_t attribute_fact(std::string_view name) {
  return name.empty() ? 0 : (name.size() & 0xff) << 16 | (name.front() & 0xff) << 8 | (name.back() & 0xff);
}

// A trie over facts. The rules of every node that an instruction's facts reach may match it; no others
// can.
struct DecisionTree {
  // Set in a rule's number if its `for S` need only try the operands of which the last edge's fact is true.
  static constexpr uint32_t kPicksByEdge = 1U << 31;

  struct Node {
    uint32_t first_edge, edge_count;
    uint32_t first_rule, rule_count;
  };
  struct Edge {
    Fact fact;
    uint32_t node;
  };

  std::span<const Node> nodes;  // the first is the root
  std::span<const Edge> edges;  // sorted within a node
  std::span<const uint32_t> rules;
};

struct Step {
  Strategy strategy;
  StepOptions options;
  std::span<const RuleEntry> rules;  // in the order in which they are tried
  DecisionTree tree;
  std::string_view pass_name;  // for kRun: `pass`, or else the registry's of this name
  const Pass* pass = nullptr;
};

}  // namespace remir
