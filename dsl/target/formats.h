#pragma once

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "dsl/target/model.h"
#include "dsl/target/name_pattern.h"
#include "dsl/target/operand_spec.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The `format`, `group`, `operand`, `names` and `mc_type` statements.
class Formats {
 public:
  Formats(const Script& script, const TargetModel& model, const NameList& opcodes, const NameList& registers);

  void check_exists(const Node& name) const;
  // Names the opcode's operands by the first of `names` that fits MC's. False if none does.
  bool apply(Terms names, OpcodeModel& opcode) const;
  // MC's operands, for a message.
  std::string shape_of(const OpcodeModel& opcode) const;

 private:
  struct Field {
    std::string name;
    bool is_optional;
    OperandSpec spec;
  };
  using Fields = std::vector<Field>;

  void learn_names(const Statement& statement, const NameList& opcodes);
  Field field_named(std::string name) const;
  // False if LLVM does not name one of its operands.
  bool choose_by_mc_names(const OpcodeModel& opcode, std::vector<const Field*>& chosen) const;
  void add_fields(const Statement& definition, int depth, Fields& fields);
  void add_term(const Node& term, const OperandSpec& own, int depth, Fields& fields);
  bool fits(const Field& field, const OpcodeModel& opcode, const std::vector<const Field*>& before) const;
  bool fit(std::span<const Field> fields, const OpcodeModel& opcode, std::vector<const Field*>& chosen) const;

  const Script& script_;
  const TargetModel& model_;
  const NameList& registers_;
  std::vector<std::pair<NamePattern, OperandSpec>> by_name_;
  std::map<int64_t, OperandSpec> by_mc_type_;
  std::map<std::string, const Node*> groups_;
  std::deque<Node> expanded_groups_;
  std::map<std::string, Fields> formats_;
  std::map<int16_t, Field> by_mc_name_;
};

}  // namespace remir::describe
