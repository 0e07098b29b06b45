#include "engine/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "engine/session/verify.h"
#include "engine/strategy/rule_pass.h"
#include "engine/validate/validate.h"

namespace remir {
namespace {

void transform(Function& function, const Session& session, uint64_t budget, FunctionResult& result) {
  for (const Instr* instr : function.opaque_instrs()) {
    result.opaque.emplace_back(instr->opcode, opaque_warning(function, *instr));
  }
  validate_before_changes(function);
  PassRun run{.rewrites_left = budget, .observer = session.observer};
  result.rewritten_as = function.subtarget().target;
  session.run_passes(function, run);
  // The pass went on, but the function is not what it was asked to make of it.
  result.taken_back = run.warnings.size();
  for (Diagnostic& each : run.warnings)
    result.diagnostics.emplace_back(std::move(each)).severity = Severity::kError;
  result.fired = std::move(run.fired);
  result.last_rule = run.last_rule;
  result.rewrites = budget - run.rewrites_left;
}

void discard_changes(FunctionResult& result) {
  result.fired.clear();
  result.rewrites = 0;
  result.is_changed = false;
}

void verify(const Module& module, size_t index, const Function& function, const Session& session,
            FunctionResult& result) {
  const Equivalence& verdict =
      result.verification.emplace(verify_rewrites(session, module, index, function, result.rewrites));
  if (verdict.verdict == Equivalence::kNoDifference) return;

  const bool differs = verdict.verdict == Equivalence::kDifferent;
  std::string message =
      differs ? fmt::format("'{}' behaves differently once rewritten, so it is kept as it was:\n{}",
                            result.name, indented(verdict.difference))
              : fmt::format("'{}' is undecided, so it is kept as it was: {}", result.name, verdict.cause);
  if (message.ends_with('\n')) message.pop_back();
  result.diagnostics.emplace_back(differs ? Severity::kError : Severity::kWarning, module.file(),
                                  std::string_view(), std::move(message));
  result.exit = differs ? Exit::kCheckFailed : Exit::kUndecided;
  discard_changes(result);
}

// Such a name is a slip, not a machine to pass over.
std::string unknown_cpu_of(const Subtarget& subtarget) {
  if (subtarget.target == nullptr || subtarget.is_supported()) return "";
  const std::string_view name = subtarget.cpu_name;
  std::vector<std::string_view> known;
  for (const Text& each : subtarget.description().llvm_cpus) known.push_back(each.view());
  if (name.empty() || std::ranges::count(known, name) != 0) return "";
  return fmt::format("there is no CPU '{}'{}", name, did_you_mean(name, known));
}

void process(const Module& module, size_t index, const Session& session, Form form, uint64_t budget,
             FunctionResult& result) {
  std::unique_ptr<Function> function = module.parse_function(index, result.diagnostics);
  result.is_read = true;
  result.name = function->name();
  const bool is_chosen = session.functions.empty() || std::ranges::count(session.functions, result.name) > 0;
  if (is_chosen && !session.passes.empty()) {
    result.why_skipped = session.why_unfit(function->subtarget());
    if (result.why_skipped.empty()) transform(*function, session, budget, result);
    result.unknown_cpu = unknown_cpu_of(function->subtarget());
  }
  if (session.verify && function->is_changed()) verify(module, index, *function, session, result);
  if (result.exit != Exit::kDone) {
    if (form == Form::kModel) result.model = read_again(module, index);
  } else if (form == Form::kModel) {
    result.is_changed = function->is_changed();
    result.model = std::move(function);
  } else if (function->is_changed() || (session.reprint && is_chosen)) {
    result.text.reserve(result.source.size() + result.source.size() / 2);
    print_function(*function, session.reprint, result.text);
    result.is_changed = result.text != result.source;
  }
}

}  // namespace

void Session::run_passes(Function& function, PassRun& run) const {
  run.registry = &registry;
  run.disabled_rules = disabled_rules;
  for (const Pass* pass : passes) {
    if (pass->is_for(*function.subtarget().target)) run_pass(*pass, function, run);
  }
}

std::string Session::why_unfit(const Subtarget& subtarget) const {
  if (subtarget.target == nullptr && subtarget.triple.empty())
    return "no target is named (give --mtriple and --mcpu)";
  if (subtarget.target == nullptr) return "its target is not supported";
  const auto fits = [&](const Pass* pass) { return pass->is_for(*subtarget.target); };
  if (!passes.empty() && std::ranges::none_of(passes, fits)) {
    return fmt::format("the passes are for {}, not {}", passes.front()->target, subtarget.target->name());
  }
  return subtarget.is_supported() ? "" : fmt::format("the CPU {} is not supported", subtarget.cpu_name);
}

FunctionResult Session::rewrite(const Module& module, size_t function, Form form,
                                uint64_t most_rewrites) const {
  FunctionResult result{.source = module.function_source(function)};
  try {
    process(module, function, *this, form, most_rewrites, result);
    return result;
  } catch (const InputError& error) {
    std::ranges::copy(error.diagnostics(), std::back_inserter(result.diagnostics));
  } catch (const std::bad_alloc&) {
    result.diagnostics.emplace_back(Severity::kError, module.file(), result.source.substr(0, 0),
                                    "out of memory in this function");
  } catch (const std::exception& error) {
    result.diagnostics.emplace_back(Severity::kError, module.file(), result.source.substr(0, 0),
                                    fmt::format("internal error in this function: {}", error.what()));
  }
  result.exit = Exit::kBadInput;
  discard_changes(result);
  return result;
}

ModuleResult Session::rewrite(const Module& module) const {
  ModuleResult whole{.text = std::string(module.prologue())};
  const auto refuse = [&](std::string message) {
    whole.diagnostics.emplace_back(Severity::kError, module.file(), std::string_view(), std::move(message));
    whole.exit = Exit::kBadInput;
  };
  std::vector<std::string> unseen = functions;
  for (size_t index = 0; index < module.function_count(); ++index) {
    const FunctionResult result = rewrite(module, index, Form::kText, UINT64_MAX);
    whole.exit = worse(whole.exit, result.taken_back > 0 ? Exit::kBadInput : result.exit);
    whole.text += result.is_changed ? result.text : result.source;
    whole.rewrites += result.rewrites;
    std::ranges::copy(result.diagnostics, std::back_inserter(whole.diagnostics));
    for (const auto& [opcode, warning] : result.opaque) whole.diagnostics.push_back(warning);
    if (!result.why_skipped.empty())
      refuse(fmt::format("'{}' is skipped: {}", result.name, result.why_skipped));
    std::erase(unseen, result.name);
  }
  for (const std::string& name : unseen) refuse(fmt::format("found no function '{}'", name));
  return whole;
}

}  // namespace remir
