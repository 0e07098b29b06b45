#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "dsl/rules/builtin_calls.h"
#include "dsl/rules/library.h"

namespace remir {

using Opcodes = std::vector<const OpcodeInfo*>;

struct Variable {
  Typed value;
  const SourceFile* file = nullptr;
  std::string_view source;
  bool must_be_used = false;
  Opcodes opcodes;  // of a label; empty if it may be any
  // The result that the name stands for. If an earlier place has it as a source, that is its `value`.
  std::optional<Typed> result;
  bool is_source = true;
};

// The statements and names of a rule while it is checked. It resolves the names in the rule's expressions.
class RuleBuilder : public Scope {
 public:
  using Variables = std::map<std::string, Variable, std::less<>>;

  RuleBuilder(Library& library, Rule& rule)
      : library(library), rule(rule), file(rule.file), out(&rule.match) {}

  Place at(const Node& node) const { return {*file, node}; }
  Typed check(const Node& node, Type wanted = Type::kAny);

  void add(Statement statement);
  void perform(Expr expr) { add({.kind = Statement::kDo, .expr = std::move(expr)}); }
  // The attempt stops at `source` unless the condition holds, or the value is known.
  void require(Typed condition, std::string_view source);
  void require(Expr condition, std::string_view source) { require(Typed{std::move(condition)}, source); }
  Typed require_known(Typed value, std::string_view source);
  // A variable or a constant with that value.
  Typed hold(Typed value);
  // The statements that `fill` adds. What they ask of the root goes to `asked`.
  template <class Fill>
  std::vector<Statement> branch(Constraints& asked, Fill fill) {
    std::vector<Statement> statements;
    std::vector<Statement>* const outer = std::exchange(out, &statements);
    std::swap(rule.constraints, asked);
    ++branch_depth;
    fill();
    std::swap(rule.constraints, asked);
    --branch_depth;
    out = outer;
    return statements;
  }
  // Runs `fill` in the file of a pattern or macro, with only `inner` in sight. Returns those afterwards.
  template <class Fill>
  Variables inside(const Node& use, const Definition& definition, Variables inner, Fill fill) {
    if (++call_depth_ > kMaxCallDepth)
      at(use).fail("patterns and macros nest at most 32 deep; does this one use itself?");
    const SourceFile* const caller = std::exchange(file, definition.file);
    std::swap(variables, inner);
    fill();
    std::swap(variables, inner);
    file = caller;
    --call_depth_;
    return inner;
  }

  Variable* find(std::string_view name);  // and counts it as used
  Variable& bind(const Node& name, Typed value, bool must_be_used = false);
  void report_unused(const Variables& bound);
  // The rule needs one of these.
  void needs(const Opcodes& opcodes);

  std::optional<Typed> variable(const Place& place, std::string_view name) override;
  std::optional<Typed> call(const Place& place, std::string_view name,
                            std::vector<Typed>& arguments) override;
  uint32_t new_slot() override;
  void to_condition(Typed& value) override;
  std::vector<std::string_view> names() const override;
  std::optional<Typed> equality(const Place& place, Typed& left, Typed& right) override;

  Library& library;
  Rule& rule;
  const SourceFile* file;
  std::vector<Statement>* out;
  Variables variables;
  std::vector<Diagnostic> errors;
  std::string_view label = "match";  // of the clauses being added
  bool is_in_where = false;
  std::string_view line;  // for the next statement
  int branch_depth = 0;
  bool uses_broken_item = false;  // so its errors are not its own

 private:
  static constexpr int kMaxCallDepth = 32;

  int add_clause(std::string_view source);
  void stop_if_broken(std::string_view name);

  int call_depth_ = 0;
};

}  // namespace remir
