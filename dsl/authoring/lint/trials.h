#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dsl/authoring/lint/machines.h"
#include "dsl/ir/tree_builder.h"
#include "engine/match/registry.h"

namespace remir::lint {

// Some rules of a step, ready to be tried on examples.
class RuleSet {
 public:
  RuleSet(std::span<const Rule* const> rules, const StepDefinition& step, const Registry& registry);

  // Makes one rewrite at `root`, and returns its rule; null if none fires.
  const Rule* rewrite(Function& function, Instr& root) const;
  // The same, and takes it back.
  const Rule* winner(Function& function, Instr& root) const;
  // Runs the step. Returns the message of its failure, if it fails.
  std::optional<std::string> run(Function& function) const;

 private:
  Step step() const { return {strategy_, options_, entries_, tree_.view()}; }

  const Registry& registry_;
  Strategy strategy_;
  StepOptions options_;
  std::vector<RuleEntry> entries_;
  TreeTables tree_;
};

// Calls `visit` with up to `count` examples of the path on these machines, until it returns false. What it
// changes is taken back.
void for_examples(std::span<Function* const> machines, const Path& path, std::span<const Value> numbers,
                  int count, const std::function<bool(Function& function, Instr& root)>& visit);

// "on gfx900", then the instructions of an example, a line each.
std::string example_text(const Function& function);

}  // namespace remir::lint
