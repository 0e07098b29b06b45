#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dsl/ir/constraints.h"
#include "engine/base/source_file.h"
#include "engine/expr/expr.h"
#include "engine/expr/lookup_table.h"
#include "engine/match/step.h"
#include "engine/target/target.h"

// A checked `.rules` file with its imports: what the interpreter runs, the generator prints and the prover
// reads.
namespace remir {

// The host calls of a rule are built-ins, and `Expr::slot` is the BuiltinId.
inline bool calls(const Expr& expr, BuiltinId builtin) {
  return expr.kind == Expr::kHostCall && expr.slot == static_cast<uint32_t>(builtin);
}
inline const Builtin& builtin_of(const Expr& call) { return all_builtins()[call.slot]; }

struct Statement {
  enum Kind : uint8_t {
    kLet,     // `slot` = `expr`; with a clause, the attempt stops there if the value is undefined
    kCheck,   // the attempt stops at `clause` unless `expr` is true
    kDo,      // `expr`, for its effect
    kEither,  // one of `branches`, each in an attempt of its own
    kIf,      // branch 0 if `expr` is true, else branch 1; an undefined `expr` refuses the rewrite
    kFor,     // branch 0 for each `slot` from 0 to before `expr`
  };

  Kind kind = kDo;
  bool is_tested_by_tree = false;  // a check of the root's opcode
  uint32_t slot = 0;
  int clause = -1;  // in Rule::clauses
  Expr expr;
  std::vector<std::vector<Statement>> branches;
  std::string_view line;  // the text of the rule's line that starts here, if one does
};

// A place where an attempt can stop. A higher index is further.
struct Clause {
  std::string_view label;    // the `where` label; "match" in a pattern
  std::string_view source;   // the text that has to hold
  bool is_where = false;     // of the rule's own `where`
  bool is_producer = false;  // that an operand has a producer, or its opcode
};

// One member of a family.
struct Rule {
  std::string_view name;
  std::string member;  // `T = F32`
  std::string_view group;
  std::string doc;
  const SourceFile* file = nullptr;
  std::string_view source;
  int64_t priority = 0;
  bool refuses = false;  // it has `refuse` in place of `emit`

  std::vector<Statement> match;  // the pattern from the root up, then `where`
  std::vector<Statement> emit;
  std::vector<Clause> clauses;
  std::vector<std::string_view> slot_names;  // `%x`, `k`, `def`; empty for a temporary

  std::vector<OpcodeId> roots;  // empty for `any`
  Constraints constraints;
  CpuMask cpus = ~CpuMask{0};  // where the opcodes that it always matches or emits all exist
};

struct StepDefinition {
  Strategy strategy = Strategy::kFixpoint;
  StepOptions options;
  std::string_view pass;           // for Strategy::kRun
  std::vector<const Rule*> rules;  // in the order in which they are tried
  std::string_view source;
};

struct PassDefinition {
  std::string_view name;  // the file's stem, for the pass of a file that has none
  std::string doc;
  const SourceFile* file = nullptr;
  std::string_view source;
  bool is_implicit = false;
  std::vector<StepDefinition> steps;
};

// Every view is into `file`.
struct RuleTest {
  enum Outcome : uint8_t { kExpect, kUnchanged, kStopsAt, kFailsWith };

  std::string name;
  const SourceFile* file = nullptr;
  std::string_view source;
  std::vector<std::string_view> cpus;
  std::vector<std::pair<std::string_view, std::string_view>> mode;
  std::string features;
  std::string_view pass;   // after `run`; if empty, Program::default_passes
  std::string_view given;  // between the braces
  Outcome outcome = kUnchanged;
  std::string_view expected;  // between the braces, `rule.label`, or between the quotes
  std::string_view outcome_source;
};

// What a LookupTable views.
struct TableDefinition {
  std::vector<Value> cells;
  std::vector<LookupTable::Row> rows;
  LookupTable table;
};

// An item that has a name. One with a syntax error is there too.
struct NamedItem {
  std::string_view keyword;  // `rule`, `fn`, `table`
  std::string_view name;     // in `file`
  const SourceFile* file = nullptr;
};

struct Program {
  const Target* target = nullptr;
  std::vector<std::unique_ptr<SourceFile>> files;  // the first is the one that was asked for
  std::vector<std::unique_ptr<Rule>> rules;        // of all files
  std::vector<PassDefinition> passes;              // of all files
  // What `--rules` runs: the first file's passes that no other pass of it runs.
  std::vector<const PassDefinition*> default_passes;
  std::vector<RuleTest> tests;  // of the first file
  std::deque<TableDefinition> tables;
  std::vector<NamedItem> items;  // of all files

  const PassDefinition* find_pass(std::string_view name) const;
};

}  // namespace remir
