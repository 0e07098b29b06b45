#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/interpret/rule_files.h"
#include "tools/library/remir.h"

namespace remir {

// A rule as it is written, with all the members of its family.
struct RuleFamily {
  const Program* program;
  std::vector<const Rule*> members;

  const Rule& first() const { return *members.front(); }
};

// The rules of some files and passes, each once, in order. Its functions throw InputError.
class RuleSelection {
 public:
  // The file's own rules, and those that its passes name.
  void add_file(const std::string& path);
  // With those of the passes that it runs.
  void add_pass(std::string_view name);
  void add_shipped(const ShippedFile& file) { add_own_rules(files_.load(file)); }

  std::vector<RuleFamily> families;

 private:
  void add_rule(const Program& program, const Rule& rule);
  void add_own_rules(const Program& program);

  RuleFiles files_{built_in()};
  std::map<std::pair<std::string, std::string_view>, size_t> index_;  // by path and name
};

}  // namespace remir
