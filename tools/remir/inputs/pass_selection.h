#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/match/pass.h"
#include "tools/remir/cli/command.h"

namespace remir {

class RuleFiles;

// What `--passes`, `--rules` and `--disable-rule` ask for.
class PassSelection {
 public:
  // `flags`, then those three.
  std::vector<Flag> with_flags(std::vector<Flag> flags);

  // The built-in passes, then those of the rule files; none for `--passes none`. They live as long as this
  // does. Throws InputError if neither flag was given, or a name is unknown.
  std::vector<const Pass*> load();

  std::vector<std::string> pass_names;
  std::vector<std::string> rule_paths;
  std::vector<std::string> disabled_rules;

 private:
  std::shared_ptr<RuleFiles> rule_files_;
};

// The built-in pass of that name. Throws InputError, with a suggestion.
const Pass& pass_named(std::string_view name);
// Whether the pass is for this machine, whichever its CPU.
bool is_for(const Pass& pass, const Target& target);

}  // namespace remir
