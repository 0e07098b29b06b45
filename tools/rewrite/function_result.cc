#include "tools/rewrite/function_result.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>

#include "engine/mir/opaque.h"
#include "engine/mir/printer.h"
#include "tools/inputs/pass_selection.h"

namespace remir {
namespace {

void run_passes(Function& function, const RewriteOptions& options, uint64_t budget, FunctionResult& result) {
  for (const Instr* instr : function.opaque_instrs()) {
    result.opaque.emplace_back(instr->opcode, opaque_warning(function, *instr));
  }
  PassRun run{.disabled_rules = options.disabled_rules, .rewrites_left = budget};
  for (const Pass* pass : options.passes) {
    if (is_for(*pass, *function.subtarget().target)) pass->run(function, run);
  }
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

void rewrite(const Module& module, size_t index, const RewriteOptions& options, uint64_t budget,
             FunctionResult& result) {
  std::unique_ptr<Function> function = module.parse_function(index, result.diagnostics);
  result.name = function->name();
  const bool is_chosen = options.functions.empty() || std::ranges::count(options.functions, result.name) > 0;
  if (is_chosen && !options.passes.empty()) {
    result.why_skipped = why_unfit(function->subtarget(), options);
    if (result.why_skipped.empty()) run_passes(*function, options, budget, result);
  }
  // VERIFY
  if (options.emits_code()) {
    result.is_changed = function->is_changed();
    result.model = std::move(function);
  } else if (function->is_changed() || (options.reprint && is_chosen)) {
    result.text.reserve(result.source.size());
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
