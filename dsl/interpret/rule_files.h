#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dsl/ir/tree_builder.h"
#include "engine/strategy/rule_pass.h"

namespace remir {

// Loads rule files, and makes passes that interpret them. Both last as long as it does. Its functions throw
// InputError.
class RuleFiles {
 public:
  // With `interprets_shipped`, the registry's passes are interpreted too, so that an observer sees their
  // rules' names and values.
  explicit RuleFiles(const Registry& registry, bool interprets_shipped = false)
      : registry(registry), interprets_shipped_(interprets_shipped) {}

  const Program& load(const std::string& path) { return load(SourceFile::open(path)); }
  const Program& load(std::unique_ptr<SourceFile> file, bool allows_unused_bindings = false);
  const Program& load(const ShippedFile& file);

  const Pass& pass(const Program& program, const PassDefinition& definition);
  // What `--rules` runs.
  std::vector<const Pass*> default_passes(const Program& program);
  std::vector<const Pass*> passes_of(const Program& program, const RuleTest& test);
  // One of the registry's, interpreted if that was asked for.
  const Pass& shipped(const Pass& built_in);

  const Registry& registry;

 private:
  struct Tables {
    std::deque<std::vector<RuleEntry>> entries;
    std::deque<TreeTables> trees;
    std::vector<Step> steps;
    Pass pass;
  };

  // What `run NAME` in `file` means.
  const Pass& named(const Program& program, const SourceFile& file, std::string_view name);

  bool interprets_shipped_;
  std::vector<std::unique_ptr<Program>> programs_;
  std::map<const char*, std::unique_ptr<Program>> shipped_;  // by their text
  std::map<const PassDefinition*, Tables> tables_;
};

}  // namespace remir
