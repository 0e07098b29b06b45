#include "tools/remir/prove/rule_selection.h"

#include <algorithm>

namespace remir {

void RuleSelection::add_rule(const Program& program, const Rule& rule) {
  if (rule.refuses) return;
  const size_t index = index_.try_emplace({rule.file->path(), rule.name}, families.size()).first->second;
  if (index == families.size()) families.push_back({&program});
  RuleFamily& family = families[index];
  if (family.program == &program && std::ranges::count(family.members, &rule) == 0)
    family.members.push_back(&rule);
}

void RuleSelection::add_own_rules(const Program& program) {
  for (const std::unique_ptr<Rule>& rule : program.rules) {
    if (rule->file == program.files.front().get()) add_rule(program, *rule);
  }
}

void RuleSelection::add_file(const std::string& path) {
  const Program& program = files_.load(path);
  add_own_rules(program);
  for (const PassDefinition* pass : program.default_passes) {
    for (const StepDefinition& step : pass->steps) {
      for (const Rule* rule : step.rules) add_rule(program, *rule);
    }
  }
}

void RuleSelection::add_pass(std::string_view name) {
  const ShippedFile* file = built_in().pass(name).file;
  if (file == nullptr) return;
  const Program& program = files_.load(*file);
  for (const StepDefinition& step : program.find_pass(name)->steps) {
    if (step.strategy == Strategy::kRun) add_pass(step.pass);
    for (const Rule* rule : step.rules) add_rule(program, *rule);
  }
}

}  // namespace remir
