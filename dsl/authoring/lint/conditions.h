#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/program.h"

namespace remir::lint {

// An expression over the root, with the rule's names written out. Equal terms are one object.
struct Term {
  const Expr* expr;  // its kind, and its constant or its function
  std::vector<const Term*> arguments;
  // Equal for terms that differ only in which operand of an instruction they read.
  const Term* shape = nullptr;

  bool is_constant() const { return expr->kind == Expr::kConstant; }
  bool calls(BuiltinId builtin) const { return remir::calls(*expr, builtin); }
  bool reads_operand() const;
};

struct Condition {
  const Term* term;
  bool must_be_true;  // or else only known
  const Clause* clause;
};

// What must hold for a rule to match through one alternative of each shared pattern.
using Path = std::vector<Condition>;

class Conditions {
 public:
  // All of them if there are few, or else a sample.
  const std::vector<Path>& paths_of(const Rule& rule);

 private:
  void follow(const Rule& rule, const std::vector<Statement>& statements, Path& path);
  const Term* term_of(const Expr& expr);
  const Term* intern(const Expr& expr, std::vector<const Term*> arguments);

  std::map<std::pair<std::string, std::vector<const Term*>>, Term> terms_;
  std::map<const Rule*, std::vector<Path>> paths_;
  std::vector<const Term*> slots_;
  std::minstd_rand random_;
  bool has_choice_ = false;
};

// Each term of the path once, with its parts.
std::vector<const Term*> all_terms(const Path& path);

}  // namespace remir::lint
