#include "engine/mir/target_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "engine/mir/function_state.h"
#include "engine/mir/target_names.h"
#include "engine/target/features.h"

namespace remir {
namespace {

struct RunLine {
  std::string_view triple, cpu;
  std::string features;
};

void read_run_flags(std::string_view command, RunLine& run) {
  command = command.substr(0, command.find('|'));
  while (!(command = trim(command)).empty()) {
    std::string_view value = take_until(command, ' ');
    if (!value.starts_with('-')) continue;
    value.remove_prefix(value.starts_with("--") ? 2 : 1);
    const std::string_view flag = take_until(value, '=');
    std::string_view* slot = flag == "mtriple" || (flag == "march" && run.triple.empty()) ? &run.triple
                             : flag == "mcpu"                                             ? &run.cpu
                                                                                          : nullptr;
    if (slot == nullptr && flag != "mattr") continue;
    if (value.empty()) value = take_until(command = trim(command), ' ');
    if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'')) value = value.substr(1, value.size() - 2);
    if (slot != nullptr) {
      *slot = value;
    } else {
      run.features = joined(run.features, value);
    }
  }
}

// The first command that names a target; a backslash continues it on the next RUN line.
RunLine first_run_line(std::string_view text) {
  RunLine run;
  const char* end = text.end();
  for (const char* at = text.begin(); at < end; at = next_line_starting_with(at, end, '#', 'b')) {
    const std::string_view line = trim({at, line_end(at, end)});
    if (line.starts_with("body:")) break;
    const size_t mark = line.find("RUN:");
    if (mark == std::string_view::npos) continue;
    read_run_flags(line.substr(mark + 4), run);
    if (!line.ends_with('\\') && !(run.triple.empty() && run.cpu.empty())) break;
  }
  return run;
}

// Each is a set of modes.
struct ModeWishes {
  unsigned on = 0, off = 0;
};

// As in llc, a later feature wins.
ModeWishes wishes_in(const Description& description, std::string_view features) {
  ModeWishes wishes;
  for (const auto& [name, asked] : feature_flags(features)) {
    const FeatureId feature = description.find_feature(name);
    const unsigned modes = feature == kNoFeature ? 0 : description.features[feature].modes;
    if (modes == 0) continue;
    wishes = asked == Switch::kOn ? ModeWishes{modes, wishes.off & ~modes}
                                  : ModeWishes{wishes.on & ~modes, wishes.off | modes};
  }
  return wishes;
}

// Whether the subtarget has come out otherwise than these features ask.
bool overrules(const Subtarget& subtarget, std::string_view features) {
  const FeatureSwitches* asked = switches_of(subtarget.description(), features);
  if (asked == nullptr) return false;
  const unsigned modes = wishes_in(subtarget.description(), features).on;
  const auto agrees = [](Switch wish, Switch outcome) {
    return wish == Switch::kUntouched || wish == outcome;
  };
  return (modes != 0 && (modes >> subtarget.mode & 1) == 0) ||
         !std::ranges::equal(asked->by_feature, subtarget.switches->by_feature, agrees);
}

bool is_generic(std::string_view cpu) { return cpu.empty() || cpu.starts_with("generic"); }

using Names = std::vector<std::string_view>;

void check_name(std::string_view kind, std::string_view name, std::span<const Target* const> targets,
                void (*list)(const Description&, Names&)) {
  Names names;
  for (const Target* target : targets) list(target->description, names);
  if (std::ranges::count(names, name) != 0) return;
  throw InputError(fmt::format("there is no {} '{}'{}{}", kind, name,
                               targets.size() == 1 ? fmt::format(" for {}", targets[0]->name()) : "",
                               did_you_mean(name, names)));
}

// Of the family with the longest prefix of this name; none if there is no such family.
CpuMask family_of(const Description& description, std::string_view cpu) {
  const FamilyInfo* best = nullptr;
  for (const FamilyInfo& family : description.families) {
    if (cpu.starts_with(family.prefix.view()) &&
        (best == nullptr || family.prefix.size() > best->prefix.size()))
      best = &family;
  }
  return best != nullptr ? best->cpus : 0;
}

CpuMask cpus_named(const Description& description, std::string_view name, bool only_searches) {
  if (is_generic(name) || description.cpus[0].name == "generic") return description.unnamed_cpus;
  if (const int cpu = description.find_cpu(name); cpu >= 0) return CpuMask{1} << cpu;
  if (!only_searches) return 0;
  const CpuMask family = family_of(description, name);
  return family != 0 ? family : description.unnamed_cpus;
}

// Sets `cpus`, `mode` and `switches` from the names.
void resolve(Subtarget& subtarget, bool only_searches) {
  subtarget.cpus = 0;
  subtarget.mode = 0;
  if (subtarget.target == nullptr) return;
  const Description& description = subtarget.description();
  subtarget.switches = switches_of(description, subtarget.features);
  const CpuMask named = cpus_named(description, subtarget.cpu_name, only_searches);
  const CpuInfo& first = description.cpus[named == 0 ? 0 : std::countr_zero(named)];
  const ModeWishes wishes = wishes_in(description, subtarget.features);
  subtarget.mode = first.default_mode;
  if (wishes.on != 0) {
    subtarget.mode = std::countr_zero((wishes.on & first.modes) != 0 ? wishes.on & first.modes : wishes.on);
  } else if ((wishes.off >> subtarget.mode & 1) != 0 && (first.modes & ~wishes.off) != 0) {
    subtarget.mode = std::countr_zero(first.modes & ~wishes.off);
  }
  for (CpuMask rest = named; rest != 0; rest &= rest - 1) {
    if ((description.cpus[std::countr_zero(rest)].modes >> subtarget.mode & 1) != 0)
      subtarget.cpus |= rest & -rest;
  }
}

}  // namespace

TargetChoice::TargetChoice(TargetOptions options, std::string_view ir_triple, std::string_view text)
    : options_(std::move(options)) {
  RunLine run = first_run_line(text);
  std::string_view triple = !options_.triple.empty() ? options_.triple : ir_triple;
  // A RUN line for another machine says nothing about this one.
  if (!triple.empty() && !run.triple.empty() && find_target(triple, "") != find_target(run.triple, ""))
    run = {};
  const auto is_other = [&](std::string_view cpu) { return TargetId(cpu).cpu != TargetId(options_.cpu).cpu; };
  if (!options_.cpu.empty() && !run.cpu.empty() && is_other(run.cpu)) run.features = {};
  if (triple.empty()) triple = run.triple;

  std::string_view cpu = options_.cpu;
  for (const std::string_view other : {cpu_in(options_.triple), run.cpu, cpu_in(triple), cpu_in(run.triple)})
    if (cpu.empty()) cpu = other;
  const TargetId id(cpu);
  of_file_.target = find_target(triple, id.cpu);
  of_file_.triple = triple_ = plain_triple(triple, of_file_.target);
  of_file_.cpu_name = id.cpu;
  if (of_file_.target != nullptr || triple.empty()) check_options();
  features_ = joined(id.features, options_.features.empty() ? known_features(of_file_.target, run.features)
                                                            : options_.features);
  of_file_.features = features_;
  resolve(of_file_, options_.only_searches);
}

// One run may read files of several targets, so a name is wrong only if no target that it may be for has it.
void TargetChoice::check_options() const {
  std::span<const Target* const> targets = options_.targets;
  if (!options_.triple.empty()) targets = {&of_file_.target, 1};
  const TargetId id(options_.cpu);
  const auto has_its_family = [&](const Target* target) {
    return family_of(target->description, id.cpu) != 0;
  };
  if (!is_generic(id.cpu) && !(options_.only_searches && std::ranges::any_of(targets, has_its_family))) {
    check_name("CPU", id.cpu, targets, [](const Description& description, Names& names) {
      for (const Text& name : description.llvm_cpus) names.push_back(name.view());
      for (const CpuInfo& cpu : description.cpus)
        for (const Text& alias : cpu.aliases) names.push_back(alias.view());
    });
  }
  const std::string features = joined(id.features, options_.features);
  for (const FeatureFlag& flag : feature_flags(features)) {
    check_name("feature", flag.name, targets, [](const Description& description, Names& names) {
      // Of two names that are equally near, the first is suggested.
      for (const ModeInfo& mode : description.modes)
        if (!mode.feature.empty()) names.push_back(mode.feature.view());
      for (const FeatureInfo& feature : description.features) names.push_back(feature.name.view());
    });
  }
}

std::string_view TargetChoice::cpu_in(std::string_view triple) const {
  if (const std::string_view id = id_in(triple); !id.empty()) return id;
  const Target* target = find_target(triple, "");
  const CpuInfo* cpu = target != nullptr ? cpu_of_architecture(target->description, triple) : nullptr;
  return cpu != nullptr ? cpu->name.view() : "";
}

const Target* TargetChoice::find_target(std::string_view triple, std::string_view cpu) const {
  const std::string_view architecture = architecture_of(triple);
  const auto is_it = [&](const Text& name) { return name == architecture; };
  for (const Target* target : options_.targets) {
    const Description& description = target->description;
    if (architecture.empty() ? !is_generic(cpu) && description.find_cpu(cpu) >= 0
                             : std::ranges::any_of(description.architectures, is_it) ||
                                   cpu_of_architecture(description, triple) != nullptr) {
      return target;
    }
  }
  return nullptr;
}

Subtarget TargetChoice::of_function(Function& function, std::vector<Diagnostic>& warnings) const {
  const std::string_view cpu = function.attribute("target-cpu").value_or("");
  const std::string_view features = function.attribute("target-features").value_or("");
  if (cpu.empty() && features.empty()) return of_file_;
  Subtarget subtarget = of_file_;
  if (!cpu.empty()) subtarget.cpu_name = cpu;
  if (!features.empty())
    subtarget.features = features_.empty() ? features : function.state().keep(joined(features_, features));
  if (subtarget.target == nullptr) subtarget.target = find_target(subtarget.triple, cpu);
  resolve(subtarget, options_.only_searches);

  const auto warn = [&](std::string_view attribute, std::string_view value, std::string_view flag,
                        std::string_view given) {
    warnings.emplace_back(Severity::kWarning, function.file(), value,
                          fmt::format("the function's {} wins over {}={}", attribute, flag, given));
  };
  const bool is_alias = std::has_single_bit(subtarget.cpus) && subtarget.cpus == of_file_.cpus;
  if (!cpu.empty() && !options_.cpu.empty() && cpu != of_file_.cpu_name && !is_alias) {
    warn("target-cpu", cpu, "--mcpu", options_.cpu);
  }
  if (subtarget.target != nullptr && !features.empty() && overrules(subtarget, options_.features))
    warn("target-features", features, "--mattr", options_.features);
  return subtarget;
}

}  // namespace remir
