#include "dsl/authoring/lint/conditions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace remir::lint {
namespace {

constexpr int kSampledPaths = 24;

std::string name_of(const Expr& expr) {
  if (expr.kind == Expr::kConstant)
    return fmt::format("={}:{}", expr.constant.width(), to_string(expr.constant));
  return fmt::format("{}{}", static_cast<int>(expr.kind),
                     expr.kind == Expr::kPrimitive ? expr.primitive->name : expr.name);
}

void add_conjuncts(const Term* term, const Clause* clause, Path& path) {
  if (term->expr->kind != Expr::kAnd) return path.push_back({term, true, clause});
  for (const Term* side : term->arguments) add_conjuncts(side, clause, path);
}

}  // namespace

bool Term::reads_operand() const {
  return calls(BuiltinId::source) || calls(BuiltinId::modified_source) || calls(BuiltinId::bare_source) ||
         calls(BuiltinId::field);
}

const std::vector<Path>& Conditions::paths_of(const Rule& rule) {
  std::vector<Path>& paths = paths_[&rule];
  has_choice_ = paths.empty();
  for (int count = 0; count < kSampledPaths && std::exchange(has_choice_, false); ++count) {
    Path path;
    slots_.assign(rule.slot_names.size(), nullptr);
    follow(rule, rule.match, path);
    const auto is_same = [&](const Path& other) {
      return std::ranges::equal(path, other, {}, &Condition::clause, &Condition::clause);
    };
    if (std::ranges::none_of(paths, is_same)) paths.push_back(std::move(path));
  }
  return paths;
}

void Conditions::follow(const Rule& rule, const std::vector<Statement>& statements, Path& path) {
  for (const Statement& statement : statements) {
    if (statement.kind == Statement::kEither) {
      has_choice_ = true;
      follow(rule, statement.branches[random_() % statement.branches.size()], path);
    } else if (statement.kind == Statement::kCheck) {
      add_conjuncts(term_of(statement.expr), &rule.clauses[statement.clause], path);
    } else if (statement.kind == Statement::kLet) {
      slots_[statement.slot] = term_of(statement.expr);
      if (statement.clause >= 0)
        path.push_back({slots_[statement.slot], false, &rule.clauses[statement.clause]});
    }
  }
}

const Term* Conditions::term_of(const Expr& expr) {
  static const Expr kUnknown;
  if (expr.kind == Expr::kVariable)
    return slots_[expr.slot] != nullptr ? slots_[expr.slot] : intern(kUnknown, {});
  if (expr.kind == Expr::kHostCall && builtin_of(expr).view == Builtin::kDerived)
    return term_of(expr.arguments[0]);
  if (expr.kind == Expr::kLet) {
    slots_[expr.slot] = term_of(expr.arguments[0]);
    return term_of(expr.arguments[1]);
  }
  std::vector<const Term*> arguments;
  arguments.reserve(expr.arguments.size());
  for (const Expr& argument : expr.arguments) arguments.push_back(term_of(argument));
  return intern(expr, std::move(arguments));
}

const Term* Conditions::intern(const Expr& expr, std::vector<const Term*> arguments) {
  const auto [found, is_new] = terms_.try_emplace({name_of(expr), arguments}, Term{&expr, arguments});
  Term& term = found->second;
  if (!is_new) return &term;
  for (const Term*& argument : arguments) argument = argument->shape;
  if (term.reads_operand()) arguments.resize(1);
  term.shape = arguments == term.arguments ? &term : intern(expr, std::move(arguments));
  return &term;
}

std::vector<const Term*> all_terms(const Path& path) {
  std::vector<const Term*> terms;
  std::set<const Term*> seen;
  const auto add = [&](const Term* term) {
    if (seen.insert(term).second) terms.push_back(term);
  };
  for (const Condition& condition : path) add(condition.term);
  for (size_t next = 0; next < terms.size(); ++next) std::ranges::for_each(terms[next]->arguments, add);
  return terms;
}

}  // namespace remir::lint
