#include "tools/rewrite/function_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "tools/inputs/pass_selection.h"
#include "tools/verify/verify.h"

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
  PassRun run{.rewrites_left = budget};
  run_passes(function, options, run);
  std::ranges::move(run.warnings, std::back_inserter(result.diagnostics));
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
  const Verification verdict = verify_rewrite(module, index, function, [&](Function& copy, PassRun& run) {
    run.rewrites_left = std::min(run.rewrites_left, result.rewrites);
    run_passes(copy, options, run);
  });
  if (verdict.exit == Exit::kDone) result.inputs_run = verdict.inputs;
  if (verdict.exit == Exit::kUndecided) result.why_undecided = verdict.cause;
  if (verdict.exit != Exit::kCheckFailed) return;

  std::string message = fmt::format("'{}' behaves differently once rewritten, so it is kept as it was:\n{}",
                                    result.name, indented(verdict.detail));
  if (message.ends_with('\n')) message.pop_back();
  result.diagnostics.emplace_back(Severity::kError, module.file(), std::string_view(), std::move(message));
  result.exit = Exit::kCheckFailed;
  discard_changes(result);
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
  }
  if (options.verify && function->is_changed()) verify(module, index, *function, options, result);
  if (result.exit != Exit::kDone) return;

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
