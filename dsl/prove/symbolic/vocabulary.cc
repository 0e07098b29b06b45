#include "dsl/prove/symbolic/vocabulary.h"

#include <algorithm>
#include <cstdint>
#include <set>

#include "engine/builtins/builtins.h"

namespace remir::prove {
namespace {

class Reader {
 public:
  explicit Reader(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

  void read(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      read(statement.expr, statement.kind == Statement::kLet && binds_opcode(statement.slot, statement.expr));
      for (const std::vector<Statement>& branch : statement.branches) read(branch);
    }
  }

 private:
  bool is_opcode(const Expr& expr) const {
    if (expr.kind == Expr::kVariable) return opcode_slots_.contains(expr.slot);
    return expr.kind == Expr::kHostCall && all_builtins()[expr.slot].name == "opcode";
  }

  bool binds_opcode(uint32_t slot, const Expr& value) {
    if (is_opcode(value)) opcode_slots_.insert(slot);
    return is_opcode(value);
  }

  void read(const Expr& expr, bool may_be_opcode) {
    if (is_opcode(expr) && !may_be_opcode) vocabulary_.only_compares_opcodes = false;
    if (expr.constant.kind() == Value::kWord &&
        std::ranges::count(vocabulary_.words, expr.constant.as_word()) == 0) {
      vocabulary_.words.push_back(expr.constant.as_word());
      vocabulary_.listing.append(" ").append(expr.constant.as_word());
    }
    const bool compares = expr.kind == Expr::kPrimitive && expr.primitive->spelling == "eq" &&
                          std::ranges::count(expr.arguments, Expr::kConstant, &Expr::kind) != 0;
    for (const Expr& argument : expr.arguments) {
      const bool is_bound = expr.kind == Expr::kLet && &argument == expr.arguments.data();
      read(argument, compares || (is_bound && binds_opcode(expr.slot, argument)));
    }
  }

  Vocabulary& vocabulary_;
  std::set<uint32_t> opcode_slots_;
};

}  // namespace

Vocabulary::Vocabulary(const Rule& rule) {
  Reader reader(*this);
  reader.read(rule.match);
  reader.read(rule.emit);
}

}  // namespace remir::prove
