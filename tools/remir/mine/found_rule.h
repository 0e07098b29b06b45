#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "dsl/interpret/rule_files.h"
#include "tools/remir/mine/census.h"
#include "tools/remir/mine/draft.h"

namespace remir::mine {

// Rules as a file, with the pass that found ones run in.
class LoadedRules {
 public:
  // Null if they do not load.
  static std::unique_ptr<LoadedRules> of(std::string_view rules);
  static std::string file_text(std::string_view rules);

  bool fires_in(const Tree& tree) const;
  // The function after the pass; empty if it stays as it is.
  std::string rewritten(const Tree& tree) const;

  RuleFiles files;
  const Program* program = nullptr;
  const Pass* pass = nullptr;
};

// A proved rule.
struct FoundRule {
  // The most general one that is proved and that the engine applies to the tree. Throws InputError without
  // Z3.
  static std::optional<FoundRule> from(const Tree& tree, const Code& replacement);

  Draft draft;
  std::unique_ptr<LoadedRules> loaded;
  Place place;
  uint64_t count = 0;
  gcn::Work saving;  // at one place
};

}  // namespace remir::mine
