#include "tools/llvm/compile.h"

#include <fmt/core.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Function.h>

#include <algorithm>

#include "engine/base/count_of.h"
#include "tools/library/remir.h"
#include "tools/llvm/header_text.h"
#include "tools/llvm/remarks.h"
#include "tools/llvm/write_back.h"

namespace remir::plugin {
namespace {

// Its text is in no file, so its lines would mean nothing.
void report_of_function(const llvm::Function& function, const Diagnostic& diagnostic) {
  std::string message = fmt::format("in function {}: {}", name_of(function), diagnostic.message);
  if (!diagnostic.excerpt.empty()) message += '\n' + diagnostic.excerpt;
  report(function.getContext(), {diagnostic.severity, std::move(message)});
}

}  // namespace

Setup::Setup() : options(given_options()), session{.registry = built_in(), .verify = options.verifies} {
  if (options.passes.empty() && options.rules.empty())
    throw InputError("nothing to run: give -remir-passes or -remir-rules, or put them in REMIR_OPTIONS");
  for (const std::string& name : options.passes) {
    if (name != "none") session.passes.push_back(&session.registry.pass(name));
  }
  add_rules(session, options.rules);
}

void report(llvm::LLVMContext& context, const Diagnostic& diagnostic) {
  std::string text = "remir: ";
  if (!diagnostic.path.empty()) text += diagnostic.path + ':';
  if (diagnostic.position.line != 0)
    text += fmt::format("{}:{}:", diagnostic.position.line, diagnostic.position.column);
  text += (diagnostic.path.empty() ? "" : " ") + diagnostic.message;
  if (!diagnostic.excerpt.empty()) text += fmt::format("\n{}\n{}", diagnostic.excerpt, diagnostic.marker);
  const llvm::DiagnosticSeverity milder =
      diagnostic.severity == Severity::kWarning ? llvm::DS_Warning : llvm::DS_Note;
  context.diagnose(
      llvm::DiagnosticInfoGeneric(text, diagnostic.severity == Severity::kError ? llvm::DS_Error : milder));
}

bool Compile::rewrite(llvm::MachineFunction& function) {
  const std::vector<std::string>& chosen = setup_.options.functions;
  const std::string name = name_of(function.getFunction());
  if (!chosen.empty() && std::ranges::count(chosen, name) == 0) return false;
  seen_.insert(name);
  try {
    FunctionText text(function);
    return rewrite(text);
  } catch (const InputError& error) {
    for (const Diagnostic& each : error.diagnostics()) report_of_function(function.getFunction(), each);
  } catch (const std::exception& error) {
    report_of_function(function.getFunction(),
                       {Severity::kError, fmt::format("internal error: {}", error.what())});
  }
  return false;
}

bool Compile::rewrite(FunctionText& text) {
  const Session& session = setup_.session;
  const llvm::Function& function = text.function.getFunction();
  const Module module(text.file(), {session.registry.targets});
  const FunctionResult result =
      session.rewrite(module, 0, Form::kModel, setup_.options.most_rewrites - rewrites_);
  for (const Diagnostic& each : result.diagnostics) {
    // The reader's warnings are about dumps that people have edited.
    if (each.severity == Severity::kError || result.exit != Exit::kDone) report_of_function(function, each);
  }
  if (!result.why_skipped.empty()) throw InputError(result.why_skipped);
  if (result.exit == Exit::kBadInput) return false;
  if (wants_remarks(function.getContext())) remark(module, text, result.rewrites);
  if (!result.is_changed) return false;
  write_back(*result.model, text, names_);

  changed_.insert(result.name);
  rewrites_ += result.rewrites;
  verified_ += result.verification ? 1 : 0;
  for (const auto& [rule, count] : result.fired) fired_[rule] += count;
  last_rewrite_ = fmt::format("{} in function {}", result.last_rule, result.name);
  return true;
}

void Compile::remark(const Module& module, const FunctionText& text, uint64_t rewrites) {
  Session session = setup_.session;
  if (interpreted_ == nullptr) interpreted_ = std::make_unique<RuleFiles>(session.registry, true);
  for (const Pass*& pass : session.passes) {
    if (session.registry.find_pass(pass->name) == pass) pass = &interpreted_->shipped(*pass);
  }
  std::vector<Diagnostic> repeated;
  const std::unique_ptr<Function> function = module.parse_function(0, repeated);
  emit_remarks(explain(*function, session).findings, rewrites, text);
}

void Compile::finish(llvm::LLVMContext& context) const {
  const Options& options = setup_.options;
  // It may be in another module of the same build.
  for (const std::string& name : options.functions) {
    if (!seen_.contains(name))
      report(context, {Severity::kWarning, fmt::format("found no function '{}'", name)});
  }
  std::string text;
  if (options.prints_stats) {
    std::vector<std::pair<std::string_view, uint64_t>> rules(fired_.begin(), fired_.end());
    std::ranges::sort(rules, {}, [](const auto& rule) { return std::pair(~rule.second, rule.first); });
    for (const auto& [rule, count] : rules) text += fmt::format("{:>9}  {}\n", count, rule);
    text += fmt::format("remir: {} in {} of {}\n", count_of(rewrites_, "rewrite"), changed_.size(),
                        count_of(seen_.size(), "function"));
    if (options.verifies)
      text += fmt::format("remir: verified: {} the same\n", count_of(verified_, "function"));
  }
  if (rewrites_ != 0 && rewrites_ == options.most_rewrites)
    text += fmt::format("remir: stopped after rewrite {}, by rule {}\n", rewrites_, last_rewrite_);
  llvm::errs() << text;
}

}  // namespace remir::plugin
