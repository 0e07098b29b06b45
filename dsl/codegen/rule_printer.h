#pragma once

#include <map>
#include <string>

#include "dsl/codegen/cpp_text.h"
#include "dsl/ir/program.h"

namespace remir {

// Prints rules as C++ functions, and the constants that they share.
class RulePrinter {
 public:
  // The name of the rule's function, which is printed once.
  const std::string& function_of(const Rule& rule);
  // The name of a constant with that value.
  const std::string& constant(const Value& value);

  std::string text() const { return constants_text_ + functions_text_; }

 private:
  const std::string& table(const LookupTable& table);

  std::map<const LookupTable*, std::string> tables_;
  Identifiers identifiers_;
  std::map<const Rule*, std::string> functions_;
  std::map<std::string, std::string> constants_;  // by initialiser
  std::string constants_text_;
  std::string functions_text_;
};

}  // namespace remir
