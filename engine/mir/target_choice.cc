#include "engine/mir/target_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "engine/mir/function_state.h"

namespace remir {
namespace {

struct RunLine {
  std::string_view triple, cpu, features;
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
                             : flag == "mattr"                                            ? &run.features
                                                                                          : nullptr;
    if (slot == nullptr) continue;
    if (value.empty()) value = take_until(command = trim(command), ' ');
    if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'')) value = value.substr(1, value.size() - 2);
    // A second -mattr adds to the first; the flags between them name no feature and do no harm.
    *slot = slot == &run.features && !slot->empty() ? std::string_view(slot->begin(), value.end()) : value;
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

struct ModeWishes {
  int on = -1;
  unsigned off = 0;
};

// As in llc, a later feature wins.
ModeWishes wishes_in(const Description& description, std::string_view features) {
  ModeWishes wishes;
  size_t latest = 0;
  for (size_t mode = 0; mode < description.modes.size(); ++mode) {
    const std::string_view feature = description.modes[mode].feature.view();
    const size_t at = feature.empty() ? std::string_view::npos : features.rfind(feature);
    if (at == std::string_view::npos) continue;
    if (at > 0 && features[at - 1] == '-') {
      wishes.off |= 1U << mode;
    } else if (at >= latest) {
      wishes.on = static_cast<int>(mode);
      latest = at;
    }
  }
  return wishes;
}

bool is_generic(std::string_view cpu) { return cpu.empty() || cpu.starts_with("generic"); }

// Sets `cpus` and `mode` from the names.
void resolve(Subtarget& subtarget) {
  subtarget.cpus = 0;
  subtarget.mode = 0;
  if (subtarget.target == nullptr) return;
  const Description& description = subtarget.description();
  const bool takes_all = is_generic(subtarget.cpu_name) || description.cpus[0].name == "generic";
  const int named = takes_all ? -1 : description.find_cpu(subtarget.cpu_name);
  const ModeWishes wishes = wishes_in(description, subtarget.features);
  subtarget.mode = wishes.on >= 0 ? wishes.on : description.cpus[std::max(named, 0)].default_mode;
  const unsigned others = description.cpus[std::max(named, 0)].modes & ~wishes.off;
  if (wishes.on < 0 && (wishes.off >> subtarget.mode & 1) != 0 && others != 0)
    subtarget.mode = std::countr_zero(others);
  for (int cpu = 0; cpu < static_cast<int>(description.cpus.size()); ++cpu) {
    const bool has_mode = (description.cpus[cpu].modes >> subtarget.mode & 1) != 0;
    if ((takes_all || cpu == named) && has_mode) subtarget.cpus |= CpuMask{1} << cpu;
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
  if (!options_.cpu.empty() && !run.cpu.empty() && options_.cpu != run.cpu) run.features = {};
  of_file_.triple = triple.empty() ? run.triple : triple;
  of_file_.cpu_name = options_.cpu.empty() ? run.cpu : options_.cpu;
  of_file_.features = options_.features.empty() ? run.features : options_.features;
  of_file_.target = find_target(of_file_.triple, of_file_.cpu_name);
  resolve(of_file_);
}

const Target* TargetChoice::find_target(std::string_view triple, std::string_view cpu) const {
  const std::string_view architecture = triple.starts_with("x86-64") ? "x86_64" : take_until(triple, '-');
  for (const Target* target : options_.targets) {
    const Description& description = target->description;
    if (architecture.empty() ? !is_generic(cpu) && description.find_cpu(cpu) >= 0
                             : std::ranges::any_of(description.architectures,
                                                   [&](const Text& name) { return name == architecture; })) {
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
  if (!features.empty()) {
    subtarget.features = of_file_.features.empty()
                             ? features
                             : function.state().keep(fmt::format("{},{}", of_file_.features, features));
  }
  if (subtarget.target == nullptr) subtarget.target = find_target(subtarget.triple, cpu);
  resolve(subtarget);

  const auto warn = [&](std::string_view attribute, std::string_view value, std::string_view flag,
                        std::string_view given) {
    warnings.emplace_back(Severity::kWarning, function.file(), value,
                          fmt::format("the function's {} wins over {}={}", attribute, flag, given));
  };
  const bool is_alias = subtarget.cpus != 0 && subtarget.cpus == of_file_.cpus;
  if (!cpu.empty() && !options_.cpu.empty() && cpu != options_.cpu && !is_alias) {
    warn("target-cpu", cpu, "--mcpu", options_.cpu);
  }
  if (subtarget.target != nullptr && !features.empty()) {
    const int asked = wishes_in(subtarget.description(), options_.features).on;
    if (asked >= 0 && asked != subtarget.mode)
      warn("target-features", features, "--mattr", options_.features);
  }
  return subtarget;
}

}  // namespace remir
