#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dsl/ir/tree_builder.h"
#include "dsl/rules/load.h"
#include "engine/strategy/rule_pass.h"

namespace remir {

// Makes passes that interpret rules. They last as long as it does.
class RuleFiles {
 public:
  // With `interprets_shipped`, a step that runs a shipped pass interprets that too, so that an observer sees
  // its rules' names and values.
  explicit RuleFiles(std::span<const Target* const> targets, bool interprets_shipped = false);
  // Loads each file. Throws InputError with the errors of all.
  RuleFiles(std::span<const std::string> paths, std::span<const Target* const> targets);

  // The default passes of the files, in order.
  std::vector<const Pass*> passes() const { return default_passes_; }

  // These throw InputError.
  const Program& add(std::unique_ptr<Program> program);
  const Pass& pass(const Program& program, const PassDefinition& definition);
  // A pass of `program` (which may be null), or else of this build; null if there is none.
  const Pass* find(const Program* program, std::string_view name);

 private:
  struct Tables {
    std::deque<std::vector<RuleEntry>> entries;
    std::deque<TreeTables> trees;
    std::vector<Step> steps;
    std::unique_ptr<RulePass> pass;
  };

  LoadOptions options_;
  bool interprets_shipped_ = false;
  std::vector<std::unique_ptr<Program>> programs_;
  std::map<const ShippedFile*, const Program*> shipped_;
  std::map<const PassDefinition*, Tables> tables_;
  std::vector<const Pass*> default_passes_;
};

}  // namespace remir
