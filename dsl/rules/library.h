#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/expr/check.h"
#include "dsl/rules/load.h"
#include "dsl/syntax/family.h"

namespace remir {

// An item in its file.
using Definition = FunctionDefinition;

struct CheckedTable {
  const LookupTable* table;
  std::vector<Type> types;  // of its keys, then of its values
};

// What the files of a program share.
class Library {
 public:
  Library(const Description& description, const LoadOptions& options)
      : description(description), options(options) {}

  // Some opcode's operand of that name, for a pattern that names no opcode; or null.
  const OperandInfo* any_operand(std::string_view name) const;
  std::vector<std::string_view> operand_names() const;
  // As MIR spells it, whatever the case of `name`; empty if it is neither.
  std::string_view class_or_bank(std::string_view name) const;
  NamedLists named_lists() const;
  // Throws InputError.
  const OpcodeInfo& opcode(const Place& name) const;

  const Description& description;
  const LoadOptions& options;
  Functions functions, patterns, macros, lists, externs, cells;
  std::map<std::string_view, CheckedTable> tables;
  std::set<std::string_view> broken;  // the names of items that have an error
  size_t statement_count = 0;
};

}  // namespace remir
