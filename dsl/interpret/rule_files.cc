#include "dsl/interpret/rule_files.h"

#include <fmt/core.h>

#include "dsl/interpret/interpreter.h"
#include "dsl/rules/load.h"

namespace remir {

const Program& RuleFiles::load(std::unique_ptr<SourceFile> file, bool allows_unused_bindings) {
  return *programs_.emplace_back(
      load_rules(std::move(file), {registry.targets, registry.files, allows_unused_bindings}));
}

const Program& RuleFiles::load(const ShippedFile& file) {
  std::unique_ptr<Program>& program = shipped_[file.text.data()];
  if (program == nullptr) program = load_shipped_rules(file, {registry.targets, registry.files});
  return *program;
}

const Pass& RuleFiles::shipped(const Pass& built_in) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a registry outlives its users.
  if (!interprets_shipped_ || built_in.file == nullptr) return built_in;
  const Program& program = load(*built_in.file);
  return pass(program, *program.find_pass(built_in.name));
}

const Pass& RuleFiles::named(const Program& program, const SourceFile& file, std::string_view name) {
  const PassDefinition* own = program.find_pass(name);
  if (own != nullptr && !own->is_implicit) return pass(program, *own);
  if (const Pass* built_in = registry.find_pass(name)) return shipped(*built_in);
  std::vector<std::string_view> known = registry.pass_names();
  for (const PassDefinition& each : program.passes) known.push_back(each.name);
  throw InputError(file, name, fmt::format("there is no pass '{}'{}", name, did_you_mean(name, known)));
}

std::vector<const Pass*> RuleFiles::default_passes(const Program& program) {
  std::vector<const Pass*> passes;
  passes.reserve(program.default_passes.size());
  for (const PassDefinition* each : program.default_passes) passes.push_back(&pass(program, *each));
  return passes;
}

std::vector<const Pass*> RuleFiles::passes_of(const Program& program, const RuleTest& test) {
  if (test.pass.empty()) return default_passes(program);
  // Unlike a step, a test may name the pass that a file without one is.
  const PassDefinition* own =
      registry.find_pass(test.pass) == nullptr ? program.find_pass(test.pass) : nullptr;
  return {own != nullptr ? &pass(program, *own) : &named(program, *test.file, test.pass)};
}

const Pass& RuleFiles::pass(const Program& program, const PassDefinition& definition) {
  if (const auto made = tables_.find(&definition); made != tables_.end()) return made->second.pass;
  Tables tables;
  for (const StepDefinition& step : definition.steps) {
    std::vector<RuleEntry>& entries = tables.entries.emplace_back();
    for (const Rule* rule : step.rules) entries.push_back(interpreted(*rule));
    const Pass* inner =
        step.strategy == Strategy::kRun ? &named(program, *definition.file, step.pass) : nullptr;
    tables.steps.push_back({step.strategy, step.options, entries,
                            tables.trees.emplace_back(build_tree(step.rules)).view(), step.pass, inner});
  }
  const std::string_view target = program.target->name() == "generic" ? "" : program.target->name();
  tables.pass = {.name = definition.name, .doc = definition.doc, .target = target, .steps = tables.steps};
  return tables_.emplace(&definition, std::move(tables)).first->second.pass;
}

}  // namespace remir
