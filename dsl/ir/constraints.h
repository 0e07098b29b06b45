#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "engine/builtins/builtins.h"
#include "engine/match/decision_tree.h"
#include "engine/target/description.h"

// What a rule asks of its root, which is all that the decision tree knows of it. The checker gives each
// expression a MatchRole, and to each condition the Constraints that its truth implies.
namespace remir {

struct Fact {
  FactKind kind;
  uint32_t value;

  auto operator<=>(const Fact&) const = default;
};

// A call of an OF_OPCODE built-in about the root, which gives something other than false.
struct OpcodeQuestion {
  BuiltinId builtin{};
  Value argument;

  bool operator==(const OpcodeQuestion& other) const {
    return builtin == other.builtin && argument.raw() == other.argument.raw();
  }
};

// All of them hold.
struct Constraints {
  struct OneOf {
    bool is_of_picked = false;
    std::vector<Fact> facts;

    auto operator<=>(const OneOf&) const = default;
  };

  Traits traits = 0;
  Traits picked_traits = 0;
  std::vector<OneOf> choices;
  std::vector<OpcodeQuestion> questions;

  void add(const Constraints& more);
};

// What holds if one of the two does.
Constraints either(const Constraints& first, const Constraints& second);

// What an expression stands for in the match.
struct MatchRole {
  enum Kind : uint8_t {
    kNone,
    kRoot,
    kResult,
    kOpcode,  // the root's, as a word
    kAnswer,  // to `question`
    kPickedIndex,
    // These are about one of the root's operands.
    kOperand,
    kNumber,  // its constant
    kType,
    kSubreg,
    kIsWhole,  // whether that is `.none`
    kProducer,
    kProducerOperand,
  };

  Kind kind = kNone;
  bool is_picked = false;
  bool is_use = false;       // surely no result
  bool is_value = false;     // no field in any of the root's opcodes
  bool is_modifier = false;  // such as `${S}_neg`
  bool is_bare = false;      // so it may be read at another width than its operand's
  bool is_widened = false;   // to its whole register
  uint16_t width = 0;        // of the operand's type; 0 if the root's opcodes differ in it
  uint8_t elements = 1;      // 0 if a float constant has another format than its width says
  OpcodeQuestion question;
  const Description* description = nullptr;

  MatchRole as(Kind other) const;
  Constraints having(Traits traits) const;
  Constraints with_one_of(std::vector<Fact> facts) const;

  Constraints if_known() const;
  Constraints if_equal_to(const Value& constant) const;
  Constraints if_false() const;
};

struct Inference {
  MatchRole role;
  Constraints if_true;
};
// About a call of `builtin` whose first argument has this role. `second` is the next one, if it is a
// constant.
Inference infer_call(BuiltinId builtin, const MatchRole& first, const Value& second);
Inference infer_equality(const MatchRole& left, const Value& right);

}  // namespace remir
