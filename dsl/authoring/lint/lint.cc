#include "dsl/authoring/lint/lint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "dsl/authoring/lint/computed_opcodes.h"
#include "dsl/authoring/lint/example.h"
#include "dsl/authoring/lint/repetitions.h"
#include "dsl/authoring/lint/trials.h"
#include "dsl/authoring/lint/unused.h"
#include "engine/base/text.h"
#include "engine/match/match.h"

namespace remir {
namespace lint {
namespace {

constexpr int kExamplesOfRule = 128;
constexpr int kExamplesToConfirm = 600;
constexpr int kExamplesOfPair = 32;
constexpr int kCycleTrials = 16;
// For each rule, so that the work grows with the number of rules and not with its square.
constexpr size_t kMostRivals = 24;
constexpr size_t kMostMembers = 16;

using Rules = std::vector<const Rule*>;

std::string cite(const Rule& rule, const Rule& from) {
  const uint64_t line = rule.file->position(rule.source.begin()).line;
  return rule.file == from.file ? fmt::format("{} (line {})", rule.name, line)
                                : fmt::format("{} ({}:{})", rule.name, rule.file->path(), line);
}

Path joined(Path first, const Path& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Whether examples show both sides of the term, so that "true of all examples" means something.
bool is_varied(const Term& term) {
  using enum BuiltinId;
  constexpr std::array kVaried{root,         result,        result_count, is_opcode, rest_is_neutral,
                               producer,     constant,      is_constant,  immediate, same,
                               pick_operand, cpu_attribute, has_opcode};
  return term.expr->kind != Expr::kHostCall || term.reads_operand() ||
         std::ranges::any_of(kVaried, [&](BuiltinId each) { return term.calls(each); });
}

bool asks_only_what_varies(const Path& path, const Path& beyond) {
  Path extra = path;
  std::erase_if(extra, [&](const Condition& condition) {
    return std::ranges::any_of(
        beyond, [&](const Condition& other) { return other.term->shape == condition.term->shape; });
  });
  return std::ranges::all_of(all_terms(extra), [](const Term* term) { return is_varied(*term); });
}

// Any two rules for `x * k` overlap on the product of their constants, which no compiler leaves.
bool is_commuted_constants(const Function& function, const Instr& root) {
  for (const Instr* instr = function.blocks()[0]->first; instr != &root; instr = instr->next) {
    if (instr->is(Common::kImplicitDef)) return false;
  }
  return root.info->commutes[0] >= 0;
}

// Whether each asks for a constant or a name at its root, and for none that the other asks for.
bool facts_differ(const Rule& first, const Rule& second, FactKind kind) {
  const auto facts_of = [&](const Rule& rule) {
    std::vector<Fact> facts;
    for (const Constraints::OneOf& choice : rule.constraints.choices) {
      if (choice.facts[0].kind == kind) facts.insert(facts.end(), choice.facts.begin(), choice.facts.end());
    }
    return facts;
  };
  const std::vector<Fact> one = facts_of(first);
  const std::vector<Fact> other = facts_of(second);
  return !one.empty() && !other.empty() && std::ranges::find_first_of(one, other) == one.end();
}

class Linter {
 public:
  Linter(std::span<const Program* const> programs, const Registry& registry)
      : programs_(programs), registry_(registry) {}

  std::vector<Diagnostic> run() {
    std::set<std::string_view> in_passes;
    for (const Program* program : programs_) {
      for (const auto& rule : program->rules) {
        if (rule->file == program->files[0].get()) asked_.emplace(rule->source, rule.get());
      }
      for (const PassDefinition& pass : program->passes) {
        for (const StepDefinition& step : pass.steps) {
          for (const Rule* rule : pass.is_implicit ? Rules() : step.rules) in_passes.insert(rule->source);
        }
      }
    }
    std::set<std::string_view> checked_passes;
    for (const Program* program : programs_) {
      machines_ =
          &all_machines_.try_emplace(program->target, *program->target, registry_.targets).first->second;
      check_each_rule(*program);
      for (const PassDefinition& pass : program->passes) {
        if (!pass.is_implicit && !checked_passes.insert(pass.source).second) continue;
        for (StepDefinition step : pass.steps) {
          // A part of a larger pass is not run to a fixed point by itself.
          if (pass.is_implicit)
            std::erase_if(step.rules, [&](const Rule* rule) { return in_passes.contains(rule->source); });
          check_step(step);
        }
      }
    }
    std::ranges::sort(findings_, {}, [](const Diagnostic& each) {
      return std::tie(each.path, each.position.line, each.message);
    });
    return std::move(findings_);
  }

 private:
  static bool allows(const Rule& rule, std::string_view kind) {
    return rule.source.find(fmt::format("// lint: allow {}", kind)) != std::string_view::npos;
  }

  // In the file as the user named it, though a pass may have reached the rule through an import.
  void add(Severity severity, const Rule& rule, std::string_view kind, const std::string& message,
           const std::string& detail = "") {
    const Rule& own = *asked_.at(rule.source);
    if (allows(own, kind)) return;
    const std::string_view heading = trim(own.source.substr(0, own.source.find_first_of("{\n")));
    Diagnostic& finding =
        findings_.emplace_back(severity, *own.file, heading, fmt::format("{} [{}]", message, kind));
    if (!detail.empty()) finding.marker += "\n  " + detail;
  }

  const std::vector<Function*>& machines_for(const Rule& rule, const Path& path) {
    const auto [found, is_new] = able_.try_emplace(&path);
    if (is_new) found->second = machines_->able_to_match(rule, path);
    return found->second;
  }

  void check_unused(const Rule& rule) {
    for (const std::string_view name :
         allows(rule, "unused") ? std::vector<std::string_view>() : unused_values(rule)) {
      findings_.emplace_back(
          Severity::kWarning, *rule.file, name,
          fmt::format("{} is bound but never used; write _ to match anything [unused]", name));
    }
  }

  void check_repetitions(const Rules& members) {
    const Rule& rule =
        **std::ranges::max_element(members, {}, [](const Rule* each) { return known_repetitions(*each); });
    if (known_repetitions(rule) <= kMaxRepetitions) return;
    add(Severity::kError, rule, "limit",
        fmt::format("{}{} cannot fire where its emit repeats {:.0f} times: the limit is {}", rule.name,
                    rule.member.empty() ? "" : fmt::format(" (for {})", rule.member), known_repetitions(rule),
                    kMaxRepetitions));
  }

  void check_opcodes(const Rules& members, const Description& description) {
    for (const UnrealOpcode& unreal : unreal_opcodes(members, description)) {
      add(Severity::kError, *members[0], "no-opcode",
          fmt::format("no value makes `{}` an opcode in {}: it is always like {}", unreal.source,
                      members[0]->name, unreal.like));
    }
  }

  void check_each_rule(const Program& program) {
    std::map<const char*, Rules> families;
    for (const auto& rule : program.rules) {
      if (rule->file == program.files[0].get()) families[rule->source.data()].push_back(rule.get());
    }
    for (const auto& [source, members] : families) {
      check_unused(*members[0]);
      check_repetitions(members);
      check_opcodes(members, program.target->description);
      const Clause* obstacle = nullptr;
      const auto can_match = [&](const Rule* rule) {
        return std::ranges::any_of(conditions_.paths_of(*rule), [&](const Path& path) {
          return !machines_->able_to_match(*rule, path, &obstacle).empty();
        });
      };
      if (std::ranges::any_of(members, can_match)) continue;
      add(Severity::kError, *members[0], "no-cpu",
          fmt::format("no CPU can fire {}: {}", members[0]->name,
                      obstacle == nullptr
                          ? "none has all the opcodes that it matches and emits"
                          : fmt::format("`{}` fails on each that has its opcodes and meets the rest",
                                        obstacle->source)));
    }
  }

  // Calls `visit` with examples on which the rule fires by itself.
  void for_firings(const Rule& rule, const StepDefinition& step, const Path& also_numbers_of, int count,
                   const std::function<bool(Function&, Instr&, const Path&)>& visit) {
    const RuleSet alone(Rules{&rule}, step, registry_);
    const std::vector<Path>& paths = conditions_.paths_of(rule);
    bool goes_on = true;
    for (const Path& path : paths) {
      const int share = std::max<int>(count / paths.size(), count / 4);
      for_examples(machines_for(rule, path), path, numbers_to_try(joined(path, also_numbers_of)),
                   goes_on ? share : 0, [&](Function& function, Instr& root) {
                     return goes_on = alone.winner(function, root) == nullptr || visit(function, root, path);
                   });
    }
  }

  void check_step(const StepDefinition& step) {
    std::map<std::string_view, Rules> families;
    for (const Rule* rule : step.rules) {
      if (asked_.contains(rule->source) && !rule->refuses) families[rule->source].push_back(rule);
    }
    if (families.empty()) return;
    const RuleSet all(step.rules, step, registry_);
    std::set<std::string_view> shadowed;
    for (auto& [source, members] : families) {
      if (check_shadow(members, step, all)) shadowed.insert(source);
      members.resize(std::min(members.size(), kMostMembers));
      for (const Rule* rule :
           step.strategy == Strategy::kFixpoint || step.strategy == Strategy::kSpread ? members : Rules())
        check_cycle(*rule, step, all);
    }
    std::map<OpcodeId, Rules> earlier;
    for (const Rule* rule : step.rules) {
      const auto family = families.find(rule->source);
      if (family == families.end() || std::ranges::count(family->second, rule) == 0 ||
          shadowed.contains(rule->source))
        continue;
      Rules rivals;
      for (const OpcodeId root : rule->roots.empty() ? std::vector{~OpcodeId{0}} : rule->roots) {
        for (const Rule* other : earlier[root]) {
          const bool ties =
              other->priority == rule->priority && other->group == rule->group && other->name != rule->name;
          if (ties && rivals.size() < kMostRivals && std::ranges::count(rivals, other) == 0)
            rivals.push_back(other);
        }
        earlier[root].push_back(rule);
      }
      for (const Rule* rival : rivals) check_overlap(*rival, *rule, step, all);
    }
  }

  // The rule that takes the first example of `rule`, if others take them all.
  const Rule* shadow_of(const Rule& rule, const StepDefinition& step, const RuleSet& all,
                        const Path& more_numbers, int count) {
    const Rule* shadow = nullptr;
    for_firings(rule, step, more_numbers, count, [&](Function& function, Instr& root, const Path& path) {
      const Rule* winner = all.winner(function, root);
      const auto is_decided = [&](const Path& its) { return asks_only_what_varies(its, path); };
      const bool is_taken = winner != nullptr && winner->name != rule.name &&
                            std::ranges::all_of(conditions_.paths_of(*winner), is_decided);
      shadow = !is_taken ? nullptr : shadow == nullptr ? winner : shadow;
      return is_taken;
    });
    return shadow;
  }

  bool check_shadow(const Rules& members, const StepDefinition& step, const RuleSet& all) {
    const Rule* shadow = nullptr;
    for (const Rule* rule : members) {
      shadow = shadow_of(*rule, step, all, {}, kExamplesOfRule);
      if (shadow != nullptr)
        shadow = shadow_of(*rule, step, all, conditions_.paths_of(*shadow)[0], kExamplesToConfirm);
      if (shadow == nullptr) return false;
    }
    const Rule& rule = *members[0];
    if (reported_.emplace(rule.source, "shadowed").second) {
      add(Severity::kError, rule, "shadowed",
          fmt::format("{} is shadowed by {}, which is tried first and fired on every example of it; raise "
                      "its priority or remove it",
                      rule.name, cite(*shadow, rule)));
    }
    return true;
  }

  void check_cycle(const Rule& rule, const StepDefinition& step, const RuleSet& all) {
    constexpr std::string_view kLap = "one lap is: ";
    int trials = 0;
    for_firings(rule, step, {}, kExamplesOfRule,
                [&](Function& function, Instr& /*root*/, const Path& /*path*/) {
                  const std::string example = example_text(function);
                  const std::string failure = all.run(function).value_or("");
                  const size_t at = failure.find(kLap);
                  if (at == std::string::npos) return ++trials < kCycleTrials;
                  const std::string lap = failure.substr(at + kLap.size());
                  std::set<std::string> names;
                  for (std::string_view rest = lap; !rest.empty();) names.emplace(take_until(rest, ' '));
                  if (!names.contains(std::string(rule.name)) || !laps_.insert(names).second) return false;
                  add(Severity::kError, rule, "cycle",
                      names.size() == 2 ? fmt::format("{} matches its own result for ever", rule.name)
                                        : "these rules undo each other for ever: " + lap,
                      "for example " + example);
                  return false;
                });
  }

  // Whether the step ends differently, depending on which of the two fires at `root`.
  static bool is_ambiguous(Function& function, Instr& root, std::span<const RuleSet> rivals,
                           const RuleSet* rest) {
    std::set<std::string> results;
    for (const RuleSet& rival : rivals) {
      const Function::Checkpoint before = function.checkpoint();
      if (rival.rewrite(function, root) != nullptr && (rest == nullptr || !rest->run(function)))
        results.insert(canonical_body(function));
      function.roll_back(before);
    }
    return results.size() > 1;
  }

  void check_overlap(const Rule& first, const Rule& second, const StepDefinition& step, const RuleSet& all) {
    if (reported_.contains({first.source, second.source}) || allows(first, "overlap")) return;
    if (facts_differ(first, second, FactKind::kConstant) || facts_differ(first, second, FactKind::kName))
      return;
    const RuleSet rivals[] = {{Rules{&first}, step, registry_}, {Rules{&second}, step, registry_}};
    const Path& one = conditions_.paths_of(first)[0];
    const Path& other = conditions_.paths_of(second)[0];
    const Path both = joined(one, other);
    std::vector<Function*> machines = machines_for(first, one);
    std::erase_if(machines,
                  [&](Function* each) { return std::ranges::count(machines_for(second, other), each) == 0; });
    std::string example;
    // An example of one alone may fit the other commuted.
    for (const Path* path : {&one, &other, &both}) {
      for_examples(
          machines, *path, numbers_to_try(both), example.empty() ? kExamplesOfPair : 0,
          [&](Function& function, Instr& root) {
            if (!is_commuted_constants(function, root) &&
                is_ambiguous(function, root, rivals, step.strategy == Strategy::kFixpoint ? &all : nullptr))
              example = example_text(function);
            return example.empty();
          });
    }
    if (example.empty()) return;
    reported_.emplace(first.source, second.source);
    add(Severity::kWarning, second, "overlap",
        fmt::format("ambiguous overlap: {} and {} can both fire, with different results, and only their "
                    "order decides; give one a priority",
                    second.name, cite(first, second)),
        "for example " + example);
  }

  std::span<const Program* const> programs_;
  const Registry& registry_;
  std::map<std::string_view, const Rule*> asked_;  // by their text
  Conditions conditions_;
  std::map<const Target*, Machines> all_machines_;
  const Machines* machines_ = nullptr;
  std::map<const Path*, std::vector<Function*>> able_;
  std::set<std::pair<std::string_view, std::string_view>> reported_;
  std::set<std::set<std::string>> laps_;
  std::vector<Diagnostic> findings_;
};

}  // namespace
}  // namespace lint

std::vector<Diagnostic> lint_rules(std::span<const Program* const> programs, const Registry& registry) {
  return lint::Linter(programs, registry).run();
}

}  // namespace remir
