#pragma once

#include <set>
#include <string>

#include "dsl/rules/operand_syntax.h"

namespace remir {

// Turns the `match` and `where` of a rule into statements.
class MatchChecker {
 public:
  // Each variable of a `for S in sources`, and whether it ranges over all uses.
  using OperandVariables = std::map<std::string, bool, std::less<>>;

  MatchChecker(RuleBuilder& builder, OperandVariables operand_variables)
      : builder_(builder), operand_variables_(std::move(operand_variables)) {}

  void check_lines(const Node& match);
  void check_clause(const Node& clause, bool is_own);
  // Once the emit is checked.
  void add_key_of_emit();

 private:
  // What an operand pattern is matched against: an operand of an instruction, or else a value.
  struct Subject {
    Expr instr;
    Key key;
    std::optional<Typed> value;
    bool is_of_root = false;
    bool is_picked = false;  // by the root's first `for S`
    bool is_value = false;   // of the root, and no field in any of its opcodes
    bool is_use = false;     // surely no result
    bool is_optional = false;
    bool is_bare = false;
    unsigned width = 0;  // of the operand's type in all of the line's opcodes; 0 if they differ
    unsigned elements = 1;
  };

  // Where an operand that a slot holds stands.
  struct Origin {
    enum Place : uint8_t { kRootResult, kRoot, kProducer } place;
    bool is_use = false;
    bool is_picked = false;  // it is the root's picked operand, or belongs to that one's producer
  };

  // match_lines.cc
  Opcodes opcodes_of(const Node& instr);
  void check_producer(const Node& line);
  void check_nested(const Node& line, const Typed& value);
  Typed open_producer(const Node& line, const Typed& value, int result, std::string_view source);
  void check_line(const Node& line, const Typed& instr, int skipped_result);
  void check_opcode(const Node& head, const Typed& instr, const Opcodes& opcodes);
  void check_results(const Node& results, const Typed& instr, const Opcodes& opcodes, int skipped);
  void check_fields(const Node& fields, const Typed& instr, const Opcodes& opcodes,
                    std::set<std::string_view>& named);
  void check_positions(const Node& node, const Typed& instr, const Opcodes& opcodes,
                       std::set<std::string_view>& named);
  bool may_commute(const Node& node, const Opcodes& opcodes);
  Subject subject_at(const Typed& instr, Key key, const Opcodes& opcodes) const;
  void pick_operand(const Node& key, const Typed& instr);

  // match_operands.cc
  void check_operand(const Node& operand, const Subject& subject);
  Typed read(const Subject& subject, const Node& operand, int modifiers);
  Typed read_field(const Subject& subject, const Node& operand);
  Typed check_value(const Node& operand, const Node& core, const Subject& subject, int modifiers);
  void check_number(const Node& operand, const Subject& subject);
  void check_literal(const Node& operand, const Node& core, const Subject& subject);
  void check_named_operand(const Node& call, const Node& operand, const Subject& subject);
  void check_shared(const Node& call, const Typed& value);
  void check_annotations(const Node& operand, const Typed& value);
  void bind_or_compare(const Node& name, const Typed& value, bool must_be_used);

  // match_keys.cc
  static bool is_never_a_field(const Expr& key, const Opcodes& opcodes);
  void add_key(OperandKey key);
  void add_producer_key(const Typed& value, const Opcodes& opcodes);
  void add_value_key(const Subject& subject, const Node& name);
  void add_any_constant_key(const Subject& subject);
  bool asks_of_root(const Expr& expr, std::string_view builtin) const;
  void add_opcode_key(const Expr& condition);
  void add_constant_key(const Subject& subject, const Value& constant);
  void note_origin(const Subject& subject, const Typed& value);
  void add_operand_kind_key(const Expr& condition);
  void add_attribute_key(const Expr& condition);
  void add_keys_of_condition(const Expr& condition);

  RuleBuilder& builder_;
  OperandVariables operand_variables_;
  uint32_t root_slot_ = 0;
  std::optional<uint32_t> picked_slot_;
  std::optional<uint32_t> picked_constant_;  // the slot of that operand, if it is matched as `const`
  std::map<uint32_t, bool> root_operands_;   // the slots that hold one, and whether it is the picked one
  std::map<uint32_t, bool> root_producers_;  // the same for the producers of those
  std::map<uint32_t, Origin> origins_;
  std::set<std::string> root_values_;  // the names that one gave its value
  int root_constant_count_ = 0;
  std::map<uint32_t, Subject> root_constants_;  // the slots that hold the number of one
};

}  // namespace remir
