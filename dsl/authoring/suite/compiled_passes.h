#pragma once

#include <deque>
#include <map>
#include <vector>

#include "engine/match/registry.h"

namespace remir {

// Finds what a program has compiled in the place of an interpreted pass.
class CompiledPasses {
 public:
  explicit CompiledPasses(const Registry& registry);

  // The built-in pass of that name, or else the same steps with the built-in code of each rule. Throws
  // InputError if a rule has none.
  const Pass& twin_of(const Pass& pass);

 private:
  void add_rules_of(const Pass& pass);
  RuleEntry twin_of(const RuleEntry& entry) const;

  const Registry& registry_;
  std::map<std::pair<std::string_view, uint32_t>, RuleEntry> rules_;  // by name and fingerprint
  std::map<const Pass*, Pass> assembled_;
  std::deque<std::vector<Step>> steps_;
  std::deque<std::vector<RuleEntry>> entries_;
};

}  // namespace remir
