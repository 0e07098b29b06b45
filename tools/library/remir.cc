#include "tools/library/remir.h"

#include <algorithm>

#include "dsl/interpret/rule_files.h"
#include "dsl/meaning/meanings.h"
#include "targets/targets.h"

namespace remir {

// Made by `remir_registry`.
void add_built_in_passes(Registry& registry);

const Registry& built_in() {
  static const Registry registry = [] {
    Registry made{all_targets(), meanings_of};
    add_built_in_passes(made);
    return made;
  }();
  return registry;
}

void add_rules(Session& session, const std::vector<std::string>& paths) {
  const auto files = std::make_shared<RuleFiles>(session.registry);
  std::vector<const Pass*> passes = session.passes;
  std::vector<Diagnostic> errors;
  for (const std::string& path : paths) {
    try {
      std::ranges::copy(files->default_passes(files->load(path)), std::back_inserter(passes));
    } catch (const InputError& error) {
      std::ranges::copy(error.diagnostics(), std::back_inserter(errors));
    }
  }
  if (!errors.empty()) throw InputError(std::move(errors));
  session.owners.push_back(files);
  session.passes = std::move(passes);
}

}  // namespace remir
