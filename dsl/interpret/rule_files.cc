#include "dsl/interpret/rule_files.h"

#include <fmt/core.h>

#include "dsl/interpret/interpreter.h"

namespace remir {

RuleFiles::RuleFiles(std::span<const Target* const> targets, bool interprets_shipped)
    : options_{.targets = targets}, interprets_shipped_(interprets_shipped) {}

RuleFiles::RuleFiles(std::span<const std::string> paths, std::span<const Target* const> targets)
    : RuleFiles(targets) {
  std::vector<Diagnostic> errors;
  for (const std::string& path : paths) {
    try {
      const Program& program = add(load_rules(SourceFile::open(path), options_));
      for (const PassDefinition* definition : program.default_passes)
        default_passes_.push_back(&pass(program, *definition));
    } catch (const InputError& error) {
      errors.insert(errors.end(), error.diagnostics().begin(), error.diagnostics().end());
    }
  }
  if (!errors.empty()) throw InputError(std::move(errors));
}

const Program& RuleFiles::add(std::unique_ptr<Program> program) {
  return *programs_.emplace_back(std::move(program));
}

const Pass* RuleFiles::find(const Program* program, std::string_view name) {
  const PassDefinition* own = program == nullptr ? nullptr : program->find_pass(name);
  if (own != nullptr && !own->is_implicit) return &pass(*program, *own);
  const ShippedFile* file = interprets_shipped_ ? file_of_pass(name) : nullptr;
  if (file == nullptr) return find_pass(name);
  const Program*& shipped = shipped_[file];
  if (shipped == nullptr) shipped = &add(load_shipped_rules(*file, options_));
  return &pass(*shipped, *shipped->find_pass(name));
}

const Pass& RuleFiles::pass(const Program& program, const PassDefinition& definition) {
  if (const auto made = tables_.find(&definition); made != tables_.end()) return *made->second.pass;
  Tables tables;
  for (const StepDefinition& step : definition.steps) {
    std::vector<RuleEntry>& entries = tables.entries.emplace_back();
    for (const Rule* rule : step.rules) entries.push_back(interpreted(*rule));
    const Pass* inner = step.strategy == Strategy::kRun ? find(&program, step.pass) : nullptr;
    if (step.strategy == Strategy::kRun && inner == nullptr) {
      std::vector<std::string_view> known;
      for (const Pass* each : registered_passes()) known.push_back(each->name());
      for (const PassDefinition& each : program.passes) known.push_back(each.name);
      throw InputError(*definition.file, step.pass,
                       fmt::format("there is no pass '{}'{}", step.pass, did_you_mean(step.pass, known)));
    }
    tables.steps.push_back({step.strategy, step.options, entries,
                            tables.trees.emplace_back(build_tree(step.rules)).view(), step.pass, inner});
  }
  const std::string_view target = program.target->name() == "generic" ? "" : program.target->name();
  tables.pass = std::make_unique<RulePass>(definition.name, definition.doc, target, tables.steps);
  return *tables_.emplace(&definition, std::move(tables)).first->second.pass;
}

}  // namespace remir
