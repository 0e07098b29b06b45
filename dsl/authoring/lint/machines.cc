#include "dsl/authoring/lint/machines.h"

#include <algorithm>
#include <optional>

#include "engine/builtins/builtins.h"
#include "engine/match/match.h"

namespace remir::lint {
namespace {

// Evaluates what depends on the CPU alone.
class CpuEvaluator {
 public:
  explicit CpuEvaluator(Function& function) : rewriter_(function, run_), match_(rewriter_) {}

  bool rules_out(const Condition& condition) {
    const std::optional<Value> value = value_of(condition.term);
    return value && (condition.must_be_true ? !value->is_true() : !value->is_defined());
  }

 private:
  std::optional<Value> value_of(const Term* term) {
    if (term->is_constant()) return term->expr->constant;
    if (term->expr->kind == Expr::kHostCall && builtin_of(*term->expr).view != Builtin::kOfCpu &&
        !term->calls(BuiltinId::look_up))
      return std::nullopt;
    if (const auto found = values_.find(term); found != values_.end()) return found->second;
    return values_[term] = compute(*term);
  }

  std::optional<Value> compute(const Term& term) {
    const Expr& expr = *term.expr;
    std::vector<Value> arguments;
    for (const Term* argument : term.arguments) {
      const std::optional<Value> value = value_of(argument);
      if (value && expr.kind == Expr::kAnd && !value->is_true()) return value;
      if (value) arguments.push_back(*value);
    }
    if (arguments.size() != term.arguments.size()) return std::nullopt;
    switch (expr.kind) {
      case Expr::kPrimitive: return expr.primitive->apply(arguments.data());
      case Expr::kHostCall: return builtin_of(expr).apply(match_, arguments.data());
      case Expr::kIf: return arguments[arguments[0].is_true() ? 1 : 2];
      default: return Value::boolean(std::ranges::any_of(arguments, &Value::is_true));
    }
  }

  PassRun run_;
  Rewriter rewriter_;
  Match match_;
  std::map<const Term*, std::optional<Value>> values_;
};

}  // namespace

Machines::Machines(const Target& target, std::span<const Target* const> targets)
    : is_generic_(target.description.architectures.empty()) {
  const Description& description = (is_generic_ ? *targets[0] : target).description;
  for (const CpuInfo& cpu : description.cpus) {
    for (size_t mode = 0; mode < description.modes.size(); ++mode) {
      if ((cpu.modes >> mode & 1) == 0) continue;
      const std::string_view feature = description.modes[mode].feature.view();
      snippets_.emplace_back(
          "", SnippetOptions{.target = {targets, std::string(description.architectures[0].view()),
                                        std::string(cpu.name.view()),
                                        feature.empty() ? "" : "+" + std::string(feature)}});
    }
  }
}

std::vector<Function*> Machines::able_to_match(const Rule& rule, const Path& path,
                                               const Clause** obstacle) const {
  std::vector<Function*> functions;
  for (const Snippet& snippet : snippets_) {
    Function& function = snippet.function();
    if (!function.subtarget().is_supported() || (!is_generic_ && !function.subtarget().on_all(rule.cpus)))
      continue;
    CpuEvaluator evaluator(function);
    const auto failed =
        std::ranges::find_if(path, [&](const Condition& each) { return evaluator.rules_out(each); });
    if (failed == path.end()) functions.push_back(&function);
    if (failed != path.end() && obstacle != nullptr) *obstacle = failed->clause;
  }
  return functions;
}

}  // namespace remir::lint
