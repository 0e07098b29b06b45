#include "tools/remir/prove/confirmation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "dsl/authoring/suite/test_runner.h"
#include "dsl/interpret/interpreter.h"
#include "dsl/ir/tree_builder.h"
#include "engine/match/observer.h"
#include "engine/session/verify.h"
#include "engine/strategy/rule_pass.h"
#include "engine/strategy/strategies.h"
#include "tools/library/remir.h"

namespace remir {
namespace {

// Keeps the rule from the instructions that only make the inputs.
class RootWatcher : public RewriteObserver {
 public:
  explicit RootWatcher(const Instr& root) : root_(root) {}

  bool matched(const Function& /*function*/, std::span<const Instr* const> instrs,
               const RuleEntry& /*rule*/) override {
    return instrs[0] == &root_;
  }

  void stopped(const Function& /*function*/, const Instr& root, const RuleEntry& /*rule*/,
               const Stop& stop) override {
    if (&root != &root_) return;
    why_not = fmt::format("on such instructions the rule stops at {}{}", stop.label,
                          stop.notes.empty() ? "" : ": " + stop.notes[0]);
  }

  std::string why_not = "the rule does not fire on such instructions";

 private:
  const Instr& root_;
};

struct Use {
  const PassDefinition* pass = nullptr;
  StepOptions options;
};

// For each way in which steps try the rule, the first pass that has such a step; default passes lead.
std::vector<Use> uses_of(const Program& program, const Rule& rule) {
  std::vector<const PassDefinition*> passes = program.default_passes;
  for (const PassDefinition& pass : program.passes) passes.push_back(&pass);
  std::vector<Use> uses;
  for (const PassDefinition* pass : passes) {
    for (const StepDefinition& step : pass->steps) {
      const auto is_alike = [&](const Use& use) {
        return use.options.commutes == step.options.commutes && use.options.repairs == step.options.repairs;
      };
      if (std::ranges::count(step.rules, &rule) != 0 && std::ranges::none_of(uses, is_alike))
        uses.push_back({pass, step.options});
    }
  }
  return uses.empty() ? std::vector<Use>(1) : uses;
}

std::string test_of(const Rule& rule, const PassDefinition* pass, const Witness& witness) {
  std::string head = fmt::format("test \"a counterexample to {}\" on {}", rule.name, witness.cpu);
  std::string mode;
  for (const auto& [key, value] : witness.mode)
    mode += fmt::format("{}{}: {}", mode.empty() ? "" : ", ", key, value);
  if (!mode.empty()) head += fmt::format(" with mode {{ {} }}", mode);
  if (!witness.features.empty()) head += fmt::format(" with features \"{}\"", witness.features);
  const std::string own_pass = fmt::format("only-{}", rule.name);
  if (pass == nullptr || !pass->is_implicit)
    head += fmt::format(" run {}", pass == nullptr ? own_pass : pass->name);
  return fmt::format("{} {{\n  given {{\n{}  }}\n  unchanged\n}}\n{}", head,
                     indented(indented(witness.given)),
                     pass == nullptr ? fmt::format("pass {} {{ once {} }}\n", own_pass, rule.name) : "");
}

// Empty if it fired.
std::string rewrite(const Rule& rule, StepOptions options, Function& function, size_t root) {
  const std::array entries{interpreted(rule)};
  const TreeTables tree = build_tree(std::array{&rule});
  const Step step{Strategy::kOnce, options, entries, tree.view()};
  RootWatcher watcher(*all_instrs(function).at(root));
  PassRun run{.registry = &built_in(), .observer = &watcher};
  run_pass({.steps = {&step, 1}}, function, run);
  return run.fired.empty() ? watcher.why_not : "";
}

// The emulator lets only the first of two functions give poison. So each version is compared with one whose
// results are undefined, which only poison allows.
bool makes_poison(const Function& before, const Function& after, const Snippet& blank, size_t root) {
  Function& function = blank.function();
  Instr& instr = *all_instrs(function).at(root);
  if (instr.results != 1 || instr.is(kMayStore)) return false;
  const OpcodeInfo* undefined =
      function.description().find_opcode(instr.is(kGeneric) ? "G_IMPLICIT_DEF" : "IMPLICIT_DEF");
  function.replace(
      instr, function.make({.info = undefined, .opcode = undefined->name.view()}, instr.operands.first(1)));
  return compare_functions(built_in(), after, function).verdict == Equivalence::kNoDifference &&
         compare_functions(built_in(), before, function).verdict == Equivalence::kDifferent;
}

Confirmation confirm_for(const Rule& rule, const Use& use, const Witness& witness,
                         const SnippetOptions& options) {
  const Snippet before(witness.given, options);
  const Snippet after(witness.given, options);
  if (std::string why = rewrite(rule, use.options, after.function(), witness.root); !why.empty())
    return {.detail = std::move(why)};
  const Equivalence result = compare_functions(built_in(), before.function(), after.function());
  if (result.verdict == Equivalence::kUndecided) return {.detail = result.cause};
  if (result.verdict == Equivalence::kDifferent)
    return {true, result.difference, test_of(rule, use.pass, witness)};
  if (!makes_poison(before.function(), after.function(), Snippet(witness.given, options), witness.root))
    return {.detail = "it finds no difference"};
  return {true, "the result is poison in the second, but not in the first\n",
          test_of(rule, use.pass, witness)};
}

}  // namespace

Confirmation confirm(const Program& program, const Rule& rule, const Witness& witness) {
  SnippetOptions options = options_of(*program.target, {.features = witness.features}, built_in().targets);
  options.target.cpu = witness.cpu;
  options.mode = witness.mode;
  Confirmation confirmation;
  for (const Use& use : uses_of(program, rule)) {
    try {
      confirmation = confirm_for(rule, use, witness, options);
    } catch (const InputError& error) {
      confirmation.detail = error.diagnostics().front().message;
    }
    if (confirmation.is_different) break;
  }
  return confirmation;
}

}  // namespace remir
