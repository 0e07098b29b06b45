#include "tools/remir/rewrite/function_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "engine/validate/validate.h"
#include "tools/remir/inputs/pass_selection.h"

namespace remir {
namespace {

void run_passes(Function& function, const RewriteOptions& options, PassRun& run) {
  run.disabled_rules = options.disabled_rules;
  for (const Pass* pass : options.passes) {
    if (is_for(*pass, *function.subtarget().target)) pass->run(function, run);
  }
}

void transform(Function& function, const RewriteOptions& options, uint64_t budget, FunctionResult& result) {
  for (const Instr* instr : function.opaque_instrs()) {
    result.opaque.emplace_back(instr->opcode, opaque_warning(function, *instr));
  }
  validate_before_changes(function);
  PassRun run{.rewrites_left = budget};
  result.rewritten_as = function.subtarget().target;
  run_passes(function, options, run);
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
  result.edits.clear();
}

void verify(const Module& module, size_t index, const Function& function, const RewriteOptions& options,
            FunctionResult& result) {
  const auto run_again = [&](Function& copy, PassRun& run) {
    run.rewrites_left = std::min(run.rewrites_left, result.rewrites);
    run_passes(copy, options, run);
  };
  const Verification& verdict =
      result.verification.emplace(verify_rewrite(module, index, function, run_again));
  if (verdict.exit == Exit::kDone) return;

  const bool differs = verdict.exit == Exit::kCheckFailed;
  std::string message =
      differs ? fmt::format("'{}' behaves differently once rewritten, so it is kept as it was:\n{}",
                            result.name, indented(verdict.detail))
              : fmt::format("'{}' is undecided, so it is kept as it was: {}", result.name, verdict.cause);
  if (message.ends_with('\n')) message.pop_back();
  result.diagnostics.emplace_back(differs ? Severity::kError : Severity::kWarning, module.file(),
                                  std::string_view(), std::move(message));
  result.exit = verdict.exit;
  discard_changes(result);
}

// One that the passes were to compile has no code as it was.
std::unique_ptr<Function> original_if_allocated(const Module& module, size_t index) {
  std::vector<Diagnostic> repeated_warnings;
  std::unique_ptr<Function> function = module.parse_function(index, repeated_warnings);
  return function->register_count() == 0 ? std::move(function) : nullptr;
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

void rewrite(const Module& module, size_t index, const RewriteOptions& options, uint64_t budget,
             FunctionResult& result) {
  std::unique_ptr<Function> function = module.parse_function(index, result.diagnostics);
  result.is_read = true;
  result.name = function->name();
  const bool is_chosen = options.functions.empty() || std::ranges::count(options.functions, result.name) > 0;
  if (is_chosen && !options.passes.empty()) {
    result.why_skipped = why_unfit(function->subtarget(), options);
    if (result.why_skipped.empty()) transform(*function, options, budget, result);
    result.unknown_cpu = unknown_cpu_of(function->subtarget());
  }
  if (options.verify && function->is_changed()) verify(module, index, *function, options, result);
  if (result.exit != Exit::kDone) {
    if (options.emits_code()) result.model = original_if_allocated(module, index);
    return;
  }

  if (options.emits_code()) {
    result.is_changed = function->is_changed();
    result.model = std::move(function);
  } else if (function->is_changed() || (options.reprint && is_chosen)) {
    result.text.reserve(result.source.size() + result.source.size() / 2);
    print_function(*function, options.reprint, result.text);
    result.is_changed = result.text != result.source;
    if (result.is_changed && options.diff) result.edits = line_edits(result.source, result.text);
  }
}

}  // namespace

std::string why_unfit(const Subtarget& subtarget, const RewriteOptions& options) {
  if (subtarget.target == nullptr && subtarget.triple.empty())
    return "no target is named (give --mtriple and --mcpu)";
  if (subtarget.target == nullptr) return "its target is not supported";
  const auto fits = [&](const Pass* pass) { return is_for(*pass, *subtarget.target); };
  if (!options.passes.empty() && std::ranges::none_of(options.passes, fits)) {
    return fmt::format("the passes are for {}, not {}", options.passes.front()->target(),
                       subtarget.target->name());
  }
  return subtarget.is_supported() ? "" : fmt::format("the CPU {} is not supported", subtarget.cpu_name);
}

FunctionResult rewrite_function(const Module& module, size_t index, const RewriteOptions& options,
                                uint64_t budget) {
  FunctionResult result{.source = module.function_source(index)};
  try {
    rewrite(module, index, options, budget, result);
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

}  // namespace remir
