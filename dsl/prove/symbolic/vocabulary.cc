#include "dsl/prove/symbolic/vocabulary.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "engine/builtins/builtins.h"
#include "engine/expr/lookup_table.h"

namespace remir::prove {
namespace {

struct ByName {
  bool operator()(const LookupTable* a, const LookupTable* b) const { return a->name < b->name; }
};
using Tables = std::set<const LookupTable*, ByName>;

class Reader {
 public:
  explicit Reader(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void read(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      const bool binds = statement.kind == Statement::kLet;
      const Tables tables = read(statement.expr, binds && binds_opcode(statement.slot, statement.expr));
      if (binds) tables_by_slot_[statement.slot].insert(tables.begin(), tables.end());
      for (const std::vector<Statement>& branch : statement.branches) read(branch);
    }
  }

 private:
  bool is_opcode(const Expr& expr) const {
    if (expr.kind == Expr::kVariable) return opcode_slots_.contains(expr.slot);
    return calls(expr, BuiltinId::opcode);
  }

  bool binds_opcode(uint32_t slot, const Expr& value) {
    if (is_opcode(value)) opcode_slots_.insert(slot);
    return is_opcode(value);
  }

  void add(const Value& constant) {
    if (constant.kind() != Value::kWord || std::ranges::count(vocabulary_.words, constant.as_word()) != 0)
      return;
    vocabulary_.words.push_back(constant.as_word());
    vocabulary_.listing.append(" ").append(constant.as_word());
  }

  void add_keys(const LookupTable& table) {
    for (const LookupTable::Row& row : table.rows) {
      for (const uint16_t cell : row.keys) add(cell == LookupTable::kAnyKey ? Value() : table.cells[cell]);
    }
  }

  // Gives the tables whose values the expression may have. Those count only where they are compared.
  Tables read(const Expr& expr, bool may_be_opcode) {
    if (is_opcode(expr) && !may_be_opcode) vocabulary_.only_compares_opcodes = false;
    add(expr.constant);
    if (expr.constant.kind() == Value::kTable)
      return add_keys(expr.constant.as_table()), Tables{&expr.constant.as_table()};
    if (expr.kind == Expr::kVariable) return tables_by_slot_[expr.slot];
    const bool is_equality = expr.kind == Expr::kPrimitive && expr.primitive->spelling == "eq";
    const bool compares =
        calls(expr, BuiltinId::look_up) ||
        (is_equality && std::ranges::count(expr.arguments, Expr::kConstant, &Expr::kind) != 0);
    Tables tables;
    for (const Expr& argument : expr.arguments) {
      const bool is_bound = expr.kind == Expr::kLet && &argument == expr.arguments.data();
      tables.merge(read(argument, compares || (is_bound && binds_opcode(expr.slot, argument))));
      if (is_bound) tables_by_slot_[expr.slot].insert(tables.begin(), tables.end());
    }
    if (expr.kind != Expr::kPrimitive && !calls(expr, BuiltinId::same)) return tables;
    for (const LookupTable* table : tables) {
      for (const Value& cell : table->cells) add(cell);
    }
    return {};
  }

  Vocabulary& vocabulary_;
  std::set<uint32_t> opcode_slots_;
  std::map<uint32_t, Tables> tables_by_slot_;
};

}  // namespace

Vocabulary::Vocabulary(const Rule& rule) {
  Reader reader(*this);
  reader.read(rule.match);
  reader.read(rule.emit);
}

}  // namespace remir::prove
