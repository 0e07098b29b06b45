#include "dsl/authoring/lint/trials.h"

#include <fmt/core.h>

#include "dsl/authoring/lint/example.h"
#include "dsl/interpret/interpreter.h"
#include "engine/base/text.h"
#include "engine/strategy/rule_pass.h"
#include "engine/strategy/rule_runner.h"

namespace remir::lint {

RuleSet::RuleSet(std::span<const Rule* const> rules, const StepDefinition& step, const Registry& registry)
    : registry_(registry), strategy_(step.strategy), options_(step.options), tree_(build_tree(rules)) {
  for (const Rule* rule : rules) entries_.push_back(interpreted(*rule));
}

const Rule* RuleSet::rewrite(Function& function, Instr& root) const {
  const Step only = step();
  PassRun run{&registry_};
  Rewriter rewriter(function, run);
  rewriter.begin_step(only);
  try {
    const RuleEntry* fired = RuleRunner(rewriter, {}).try_rules(root);
    return fired == nullptr ? nullptr : rule_of(*fired);
  } catch (const InputError&) {
    return nullptr;
  }
}

const Rule* RuleSet::winner(Function& function, Instr& root) const {
  const Function::Checkpoint before = function.checkpoint();
  const Rule* rule = rewrite(function, root);
  function.roll_back(before);
  return rule;
}

std::optional<std::string> RuleSet::run(Function& function) const {
  const Step only = step();
  PassRun run{&registry_};
  try {
    run_pass({.steps = {&only, 1}}, function, run);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.diagnostics().front().message;
  }
}

void for_examples(std::span<Function* const> machines, const Path& path, std::span<const Value> numbers,
                  int count, const std::function<bool(Function& function, Instr& root)>& visit) {
  std::minstd_rand random;
  for (bool goes_on = !machines.empty(); goes_on && count-- > 0;) {
    Function& function = *machines[random() % machines.size()];
    const Function::Checkpoint empty = function.checkpoint();
    if (Instr* root = add_example(function, path, numbers, random)) goes_on = visit(function, *root);
    function.roll_back(empty);
  }
}

std::string example_text(const Function& function) {
  std::string text = fmt::format("on {}:", function.subtarget().cpu_name);
  const std::string body = canonical_body(function);
  for (std::string_view rest = body; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (!line.starts_with("FAKE_USE")) text += fmt::format("\n    {}", line);
  }
  return text;
}

}  // namespace remir::lint
