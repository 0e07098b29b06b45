#include "tools/remir/commands/flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/strategy/rule_pass.h"

namespace remir {

std::vector<Flag> with_target_flags(std::vector<Flag> flags, TargetOptions& options) {
  options.targets = built_in().targets;
  flags.push_back({"--mtriple", "TRIPLE", &options.triple, "The target, in place of the file's own"});
  flags.push_back({"--mcpu", "CPU", &options.cpu, "The CPU of functions that name none"});
  flags.push_back({"--mattr", "FEATURES", &options.features, "Target features, such as +wavefrontsize64"});
  return flags;
}

std::vector<Flag> batch_flags(RewriteOptions& options, std::vector<std::string> formats,
                              std::string_view emit_help) {
  return with_target_flags(
      {{"INPUT", "", &options.inputs, "MIR files, folders of them, or - for stdin", true},
       {"-o,--output", "FILE", &options.output, "Write the result to this file, not to stdout"},
       {"--out-dir", "FOLDER", &options.out_dir, "Write each result below this folder"},
       {.names = "--emit",
        .value_name = "FORMAT",
        .variable = &options.emit,
        .help = emit_help,
        .choices = std::move(formats)},
       {"-j,--jobs", "N", &options.jobs, "Threads; one for each core by default"}},
      options.target);
}

std::vector<Flag> PassSelection::with_flags(std::vector<Flag> flags, Session& session) {
  flags.push_back({.names = "--passes",
                   .value_name = "A,B",
                   .variable = &pass_names,
                   .help = "Built-in passes, in order; 'remir list' shows them, and 'none' runs none",
                   .splits_at_commas = true});
  flags.push_back({"--rules", "FILE", &rule_paths, "A rule file to run after the passes; may be repeated"});
  flags.push_back({.names = "--disable-rule",
                   .value_name = "RULE",
                   .variable = &session.disabled_rules,
                   .help = "Leave this rule out; may be repeated",
                   .splits_at_commas = true});
  return flags;
}

void PassSelection::load(Session& session) const {
  if (pass_names.empty() && rule_paths.empty()) {
    throw InputError("nothing to run: give --passes or --rules; 'remir list' shows the passes");
  }
  for (const std::string& name : pass_names) {
    if (name != "none") session.passes.push_back(&session.registry.pass(name));
  }
  add_rules(session, rule_paths);
  // A file with neither rules nor passes is a fixed point of nothing.
  const auto is_idle = [](const Pass* pass) {
    return pass->steps.size() == 1 && pass->steps[0].strategy == Strategy::kFixpoint &&
           pass->steps[0].rules.empty();
  };
  if (pass_names.empty() && std::ranges::all_of(session.passes, is_idle))
    throw InputError(fmt::format("nothing to run: {} has no rule", rule_paths.front()));
  if (session.disabled_rules.empty()) return;
  const std::vector<std::string_view> known = rule_names(session.passes, session.registry);
  for (const std::string& name : session.disabled_rules) {
    if (std::ranges::count(known, name) != 0) continue;
    throw InputError(
        fmt::format("--disable-rule: these passes have no rule '{}'{}", name, did_you_mean(name, known)));
  }
}

}  // namespace remir
