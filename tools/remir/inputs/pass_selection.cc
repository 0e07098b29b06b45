#include "tools/remir/inputs/pass_selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "dsl/interpret/rule_files.h"
#include "targets/targets.h"

namespace remir {
namespace {

void check_rule_names(std::span<const std::string> names, std::span<const Pass* const> passes) {
  if (names.empty()) return;
  std::vector<std::string_view> known;
  for (const Pass* pass : passes) std::ranges::copy(pass->rule_names(), std::back_inserter(known));
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError(
        fmt::format("--disable-rule: these passes have no rule '{}'{}", name, did_you_mean(name, known)));
  }
}

// A pass without rules may still run one that is written in C++, which only its file tells.
bool runs_another_pass(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return true;
  const auto program = load_rules(SourceFile::open(path), {.targets = all_targets()});
  return !std::ranges::all_of(program->default_passes, &PassDefinition::is_implicit);
}

}  // namespace

std::vector<Flag> PassSelection::with_flags(std::vector<Flag> flags) {
  flags.push_back({.names = "--passes",
                   .value_name = "A,B",
                   .variable = &pass_names,
                   .help = "Built-in passes, in order; 'remir list' shows them, and 'none' runs none",
                   .splits_at_commas = true});
  flags.push_back({"--rules", "FILE", &rule_paths, "A rule file to run after the passes; may be repeated"});
  flags.push_back({.names = "--disable-rule",
                   .value_name = "RULE",
                   .variable = &disabled_rules,
                   .help = "Leave this rule out; may be repeated",
                   .splits_at_commas = true});
  return flags;
}

std::vector<const Pass*> PassSelection::load() {
  if (pass_names.empty() && rule_paths.empty()) {
    throw InputError("nothing to run: give --passes or --rules; 'remir list' shows the passes");
  }
  std::vector<const Pass*> passes;
  for (const std::string& name : pass_names) {
    if (name != "none") passes.push_back(&pass_named(name));
  }
  rule_files_ = std::make_shared<RuleFiles>(rule_paths, all_targets());
  std::ranges::copy(rule_files_->passes(), std::back_inserter(passes));
  const auto has_rules = [](const Pass* pass) { return !pass->rule_names().empty(); };
  if (pass_names.empty() && std::ranges::none_of(passes, has_rules) &&
      std::ranges::none_of(rule_paths, runs_another_pass))
    throw InputError(fmt::format("nothing to run: {} has no rule", rule_paths.front()));
  check_rule_names(disabled_rules, passes);
  return passes;
}

const Pass& pass_named(std::string_view name) {
  if (const Pass* pass = find_pass(name)) return *pass;
  std::vector<std::string_view> known;
  for (const Pass* pass : registered_passes()) known.push_back(pass->name());
  const std::string hint = did_you_mean(name, known);
  throw InputError(fmt::format("no pass '{}'{}", name, hint.empty() ? "; 'remir list' shows them" : hint));
}

bool is_for(const Pass& pass, const Target& target) {
  return pass.target().empty() || pass.target() == target.name();
}

}  // namespace remir
