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

 private:
  // What an operand pattern is matched against: an operand of an instruction, or else a value.
  struct Subject {
    Expr instr;
    Key key;
    std::optional<Typed> value;
    bool is_optional = false;
    MatchRole role;  // of the operand
  };

  // match_lines.cc
  Opcodes opcodes_of(const Node& instr);
  bool check_producer(const Node& line);
  void check_peer(const Node& line);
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
  static Subject subject_at(const Typed& instr, Key key, const Node& operand, const Opcodes& opcodes);
  void pick_operand(const Node& key, const Typed& instr);

  // match_operands.cc
  void check_operand(const Node& operand, const Subject& subject);
  Typed read(const Subject& subject, const Node& operand, int modifiers);
  Typed read_field(const Subject& subject, const Node& operand);
  Typed check_value(const Node& operand, const Node& core, const Subject& subject, int modifiers);
  void require_constant(const Typed& value, Expr wanted, const Node& operand);
  void check_number(const Node& operand, const Subject& subject);
  void check_literal(const Node& operand, const Node& core, const Subject& subject);
  void check_named_operand(const Node& call, const Node& operand, const Subject& subject);
  void check_shared(const Node& call, const Typed& value);
  void check_annotations(const Node& operand, const Typed& value);
  void bind_or_compare(const Node& name, const Typed& value, bool must_be_used);

  RuleBuilder& builder_;
  OperandVariables operand_variables_;
  Typed last_root_;  // the root, or the peer that was checked last
  bool is_at_result_ = false;
  bool has_picked_ = false;            // at the root
  std::set<std::string> root_values_;  // the names to which an operand of the root gave its value
  int root_constant_count_ = 0;
};

}  // namespace remir
