#include "dsl/authoring/suite/compiled_passes.h"

#include <fmt/core.h>

#include "dsl/codegen/generate.h"
#include "dsl/interpret/interpreter.h"

namespace remir {

CompiledPasses::CompiledPasses(const Registry& registry) : registry_(registry) {
  for (const auto& [name, pass] : registry.passes) add_rules_of(pass);
}

void CompiledPasses::add_rules_of(const Pass& pass) {
  for (const Step& step : pass.steps) {
    for (const RuleEntry& entry : step.rules) rules_.try_emplace({entry.name, entry.fingerprint}, entry);
    if (step.pass != nullptr) add_rules_of(*step.pass);
  }
}

RuleEntry CompiledPasses::twin_of(const RuleEntry& entry) const {
  const Rule& rule = *rule_of(entry);
  const auto found = rules_.find({rule.name, fingerprint_of(rule)});
  if (found != rules_.end()) return found->second;
  throw InputError(*rule.file, rule.source.substr(0, 4),
                   fmt::format("no pass of this program has {} compiled as it stands here", rule.name));
}

const Pass& CompiledPasses::twin_of(const Pass& pass) {
  if (const Pass* built_in = registry_.find_pass(pass.name)) return *built_in;
  if (const auto made = assembled_.find(&pass); made != assembled_.end()) return made->second;
  std::vector<Step>& steps = steps_.emplace_back(pass.steps.begin(), pass.steps.end());
  for (Step& step : steps) {
    std::vector<RuleEntry>& entries = entries_.emplace_back();
    for (const RuleEntry& entry : step.rules) entries.push_back(twin_of(entry));
    step.rules = entries;
    if (step.pass != nullptr) step.pass = &twin_of(*step.pass);
  }
  return assembled_[&pass] = {.name = pass.name, .target = pass.target, .steps = steps};
}

}  // namespace remir
