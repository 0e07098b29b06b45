#pragma once

#include <map>
#include <string>
#include <string_view>

#include "dsl/expr/check.h"
#include "dsl/rules/load.h"

namespace remir {

// An item in its file.
using Definition = FunctionDefinition;

// What the files of a program share.
class Library {
 public:
  Library(const Description& description, const LoadOptions& options)
      : description(description), options(options) {}

  // Some opcode's operand of that name, for a pattern that names no opcode; or null.
  const OperandInfo* any_operand(std::string_view name);
  std::vector<std::string_view> operand_names();
  // As MIR spells it, whatever the case of `name`; empty if it is neither.
  std::string_view class_or_bank(std::string_view name) const;
  // Throws InputError.
  const OpcodeInfo& opcode(const Place& name) const;

  const Description& description;
  const LoadOptions& options;
  Functions functions, patterns, macros, lists, externs, cells;
  size_t statement_count = 0;

 private:
  void index_operands();

  std::map<std::string_view, const OperandInfo*> operands_;
};

}  // namespace remir
