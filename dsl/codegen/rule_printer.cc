#include "dsl/codegen/rule_printer.h"

#include <fmt/core.h>

namespace remir {
namespace {

std::string initialiser(const Value& value) {
  const std::string wide =
      fmt::format("UInt128{{{:#x}}} << 64 | {:#x}", static_cast<uint64_t>(value.raw() >> 64), value.low());
  const bool is_small = value.as_signed() == static_cast<int32_t>(value.as_signed());
  switch (value.kind()) {
    case Value::kBool: return fmt::format("Value::boolean({})", value.is_true());
    case Value::kInt:
      return is_small ? fmt::format("Value::integer({})", static_cast<int32_t>(value.as_signed()))
                      : fmt::format("Value::integer({})", wide);
    case Value::kBits: return fmt::format("Value::bits({}, {})", value.width(), wide);
    case Value::kFloat: return fmt::format("Value::float_bits({}, {:#x})", value.width(), value.low());
    case Value::kWord:
      return fmt::format("Value::word({{{{{}, {}}}, {:#x}}})", string_literal(value.as_word()),
                         value.as_word().size(), value.as_name().id);
    default: return "Value()";
  }
}

class FunctionPrinter {
 public:
  FunctionPrinter(RulePrinter& shared, const Rule& rule)
      : shared_(shared), rule_(rule), writes_(rule.slot_names.size()) {
    for (size_t slot = 0; slot < rule.slot_names.size(); ++slot) {
      const std::string_view name = rule.slot_names[slot];
      names_.push_back(
          identifiers_.make(name.empty() ? fmt::format("t{}", slot) : fmt::format("v_{}", name)));
    }
    count_writes(rule.match);
    count_writes(rule.emit);
  }

  std::string body() {
    for (size_t slot = 0; slot < names_.size(); ++slot) {
      if (writes_[slot] > 1) line(fmt::format("Value {};", names_[slot]));
    }
    print(rule_.match);
    line("if (!m.begin_emit()) return false;");
    print(rule_.emit);
    line("return commit(m);");
    return std::move(text_);
  }

 private:
  // A slot that is written more than once, or inside an expression, is declared at the top.
  void count_writes(const Expr& expr) {
    if (expr.kind == Expr::kLet) writes_[expr.slot] += 2;
    for (const Expr& argument : expr.arguments) count_writes(argument);
  }

  void count_writes(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      if (statement.kind == Statement::kLet) ++writes_[statement.slot];
      count_writes(statement.expr);
      for (const std::vector<Statement>& branch : statement.branches) count_writes(branch);
    }
  }

  void line(std::string_view text) { text_.append(2 * depth_, ' ').append(text).append("\n"); }

  std::string arguments(const Expr& expr, std::string text) {
    for (const Expr& argument : expr.arguments) text += (text.empty() ? "" : ", ") + spell(argument);
    return text;
  }

  std::string spell(const Expr& expr) {
    switch (expr.kind) {
      case Expr::kConstant: return shared_.constant(expr.constant);
      case Expr::kVariable: return names_[expr.slot];
      case Expr::kPrimitive: return fmt::format("ops::{}({})", expr.primitive->name, arguments(expr, ""));
      case Expr::kHostCall:
        return builtin_of(expr).view == Builtin::kDerived
                   ? spell(expr.arguments[0])
                   : fmt::format("{}({})", expr.name, arguments(expr, "m"));
      case Expr::kLet:
        return fmt::format("({} = {}, {})", names_[expr.slot], spell(expr.arguments[0]),
                           spell(expr.arguments[1]));
      default:
        return fmt::format("REMIR_{}({})",
                           expr.kind == Expr::kAnd  ? "AND"
                           : expr.kind == Expr::kOr ? "OR"
                                                    : "IF",
                           arguments(expr, ""));
    }
  }

  void stop_unless(const std::string& condition, int clause) {
    line(fmt::format("if (!{}) return m.stop({}, {});", condition, clause,
                     string_literal(rule_.clauses[clause].label)));
  }

  void block(const std::string& head, const std::vector<Statement>& statements,
             const std::string& first = "") {
    line(head + " {");
    ++depth_;
    if (!first.empty()) line(first);
    print(statements);
    --depth_;
  }

  void print(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      if (!statement.line.empty()) line("// " + comment_text(statement.line));
      if (!statement.is_tested_by_tree) print(statement);
    }
  }

  void print(const Statement& statement) {
    const std::vector<std::vector<Statement>>& branches = statement.branches;
    switch (statement.kind) {
      case Statement::kLet:
        line(fmt::format("{}{} = {};", writes_[statement.slot] > 1 ? "" : "const Value ",
                         names_[statement.slot], spell(statement.expr)));
        if (statement.clause >= 0) stop_unless(names_[statement.slot] + ".is_defined()", statement.clause);
        return;
      case Statement::kCheck: return stop_unless(spell(statement.expr) + ".is_true()", statement.clause);
      case Statement::kDo: return line(spell(statement.expr) + ";");
      case Statement::kEither:
        block(
            fmt::format("if (const unsigned alternative = m.choose({}); alternative == 0)", branches.size()),
            branches[0]);
        for (size_t index = 1; index < branches.size(); ++index)
          block(fmt::format("}} else if (alternative == {})", index), branches[index]);
        break;
      case Statement::kIf:
        block(fmt::format("if (m.holds({}))", spell(statement.expr)), branches[0]);
        if (!branches[1].empty()) block("} else", branches[1]);
        break;
      case Statement::kFor:
        block(fmt::format("for (size_t i = 0, end = m.repetitions({}); i < end; ++i)", spell(statement.expr)),
              branches[0], fmt::format("const Value {} = Value::integer(i);", names_[statement.slot]));
    }
    line("}");
  }

  RulePrinter& shared_;
  const Rule& rule_;
  Identifiers identifiers_;
  std::vector<std::string> names_;
  std::vector<int> writes_;
  std::string text_;
  size_t depth_ = 1;
};

}  // namespace

const std::string& RulePrinter::constant(const Value& value) {
  if (value.kind() == Value::kTable) return table(value.as_table());
  const std::string made_by = initialiser(value);
  std::string& name = constants_[made_by];
  if (!name.empty()) return name;
  std::string hint = value.kind() == Value::kWord ? std::string(value.as_word()) : to_string(value);
  if (hint.starts_with('-')) hint.replace(0, 1, "minus_");
  name = identifiers_.make("k_" + hint);
  constants_text_ += fmt::format("constexpr Value {} = {};\n", name, made_by);
  return name;
}

const std::string& RulePrinter::table(const LookupTable& table) {
  std::string cells;
  std::string rows;
  std::string& name = tables_[&table];
  if (!name.empty()) return name;
  for (const Value& cell : table.cells) cells += fmt::format("    {},\n", initialiser(cell));
  for (const auto& [keys, value, needs_opcode] : table.rows)
    rows += fmt::format("    {{{{{}, {}, {}, {}}}, {}, {}}},\n", keys[0], keys[1], keys[2], keys[3], value,
                        needs_opcode);
  name = identifiers_.make(fmt::format("table_{}", table.name));
  constants_text_ += fmt::format(
      "namespace {0}_parts {{\nconstexpr std::array<Value, {5}> cells{{{{\n{1}}}}};\nconstexpr "
      "std::array<LookupTable::Row, {6}> rows{{{{\n{2}}}}};\n"
      "constexpr LookupTable table{{{3}, {4}, cells, rows}};\n}}\nconstexpr Value {0} = "
      "Value::table({0}_parts::table);\n",
      name, cells, rows, string_literal(table.name), table.key_count, table.cells.size(), table.rows.size());
  return name;
}

const std::string& RulePrinter::function_of(const Rule& rule) {
  std::string& name = functions_[&rule];
  if (!name.empty()) return name;
  name = identifiers_.make(fmt::format("rule_{}", rule.name));
  const std::string title =
      fmt::format("{}:{}: {}{}{}", rule.file->path(), rule.file->position(rule.source.begin()).line,
                  rule.name, rule.member.empty() ? "" : " for ", rule.member);
  functions_text_ += fmt::format("\n// {}\nbool {}(Match& m) {{\n{}}}\n", comment_text(title), name,
                                 FunctionPrinter(*this, rule).body());
  return name;
}

}  // namespace remir
