#pragma once

#include <cstdint>
#include <vector>

#include "dsl/target/model.h"
#include "dsl/target/name_pattern.h"
#include "dsl/target/script.h"

namespace remir::describe {

// The head of an `opcodes` statement: its patterns and the conditions after `if`.
class OpcodeChoice {
 public:
  OpcodeChoice(const Script& script, const NameList& opcodes, const Statement& statement);

  // Whether a condition asks about operand names, which only a format gives.
  bool needs_formats() const;
  std::vector<uint32_t> chosen(const TargetModel& model) const;

 private:
  const Script& script_;
  std::vector<uint32_t> named_;
  Terms conditions_;
};

// `x` of `not(x)`, and any other term as it is.
struct Negatable {
  Negatable(const Script& script, const Node& whole);

  bool wanted;
  const Node& term;
};

}  // namespace remir::describe
