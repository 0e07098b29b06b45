#include "dsl/rules/rule_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dsl/rules/check_table.h"
#include "engine/mir/instr.h"

namespace remir {
namespace {

constexpr size_t kMaxStatements = 1'000'000;
constexpr size_t kUsualSteps = 12;  // of a pattern with its `where`

Type extern_type(const Definition& definition) {
  const Node& type = (*definition.node)[2];
  if (type.text == "reg") return Type::kValue;
  if (type.text == "int") return Type::kNumber;
  if (type.text == "bool") return Type::kBool;
  if (type.text == "word") return Type::kWord;
  if (type.text == "list") return Type::kList;
  Place{*definition.file, type}.fail("an extern gives a reg, an int, a bool, a word or a list");
}

// `nsz(i)` or `clamp_kind(i)`.
std::optional<Typed> about_instr(const Description& description, std::string_view name,
                                 std::vector<Typed>& arguments) {
  if (arguments.size() != 1) return std::nullopt;
  const Type type = arguments[0].type;
  if (type == Type::kInstr && instr_flag_named(name) != 0)
    return ask(BuiltinId::has_flag, std::move(arguments[0]), {word_expr(name)});
  const bool is_attribute = std::ranges::count(description.attribute_names, Name(name).id, &Text::id) != 0;
  if (!is_attribute || (type != Type::kInstr && type != Type::kWord && type != Type::kAny))
    return std::nullopt;
  return ask(BuiltinId::opcode_attribute, std::move(arguments[0]), {word_expr(name)});
}

}  // namespace

Typed RuleBuilder::check(const Node& node, Type wanted) {
  Typed typed = check_expr(*file, node, *this, library.functions);
  if (wanted == Type::kBool) to_condition(typed);
  require_type(at(node), typed, wanted);
  return typed;
}

// A description holds a truth value as a number.
void RuleBuilder::to_condition(Typed& value) {
  if (!calls(value.expr, BuiltinId::cpu_attribute) && !calls(value.expr, BuiltinId::opcode_attribute)) return;
  value = {primitive_expr("ne", {std::move(value.expr), number_expr(0)}),
           Type::kBool,
           {.if_true = value.inferred.role.if_known()}};
}

void RuleBuilder::add(Statement statement) {
  if (++library.statement_count > kMaxStatements) {
    throw InputError(
        *rule.file, rule.source.substr(0, 4),
        fmt::format("with families, patterns and macros written out, the rules pass the limit of {} steps",
                    kMaxStatements));
  }
  statement.line = std::exchange(line, "");
  if (out->empty()) out->reserve(out == &rule.match ? kUsualSteps : kUsualSteps / 3);
  out->push_back(std::move(statement));
}

int RuleBuilder::add_clause(std::string_view source) {
  if (rule.clauses.empty()) rule.clauses.reserve(kUsualSteps);
  rule.clauses.push_back({label, source, is_in_where});
  return static_cast<int>(rule.clauses.size()) - 1;
}

void RuleBuilder::require(Typed condition, std::string_view source) {
  if (condition.expr.kind == Expr::kConstant && condition.expr.constant.is_true()) return;
  rule.constraints.add(condition.inferred.if_true);
  add({.kind = Statement::kCheck, .clause = add_clause(source), .expr = std::move(condition.expr)});
}

Typed RuleBuilder::require_known(Typed value, std::string_view source) {
  if (value.expr.kind == Expr::kConstant && value.expr.constant.is_defined()) return value;
  rule.constraints.add(value.inferred.role.if_known());
  const uint32_t slot = new_slot();
  add({.kind = Statement::kLet, .slot = slot, .clause = add_clause(source), .expr = std::move(value.expr)});
  return variable_expr(slot, value.type, std::move(value.inferred));
}

Typed RuleBuilder::hold(Typed value) {
  if (value.expr.kind == Expr::kConstant || value.expr.kind == Expr::kVariable) return value;
  const uint32_t slot = new_slot();
  add({.kind = Statement::kLet, .slot = slot, .expr = std::move(value.expr)});
  return variable_expr(slot, value.type, std::move(value.inferred));
}

Variable* RuleBuilder::find(std::string_view name) {
  const auto found = variables.find(name);
  if (found == variables.end()) return nullptr;
  found->second.must_be_used = false;
  return &found->second;
}

Variable& RuleBuilder::bind(const Node& name, Typed value, bool must_be_used) {
  value = hold(std::move(value));
  if (value.expr.kind == Expr::kVariable && rule.slot_names[value.expr.slot].empty())
    rule.slot_names[value.expr.slot] = lasting(name.text);
  return variables[name.text] = {std::move(value), file, name.source,
                                 must_be_used && !name.text.starts_with('_')};
}

void RuleBuilder::report_unused(const Variables& bound) {
  for (const auto& [name, variable] : bound) {
    if (!variable.must_be_used || library.options.allows_unused_bindings) continue;
    errors.emplace_back(
        Severity::kError, *variable.file, variable.source,
        fmt::format("'{0}' is bound but never used; write _ to match anything, or .{0} for the word", name));
  }
}

void RuleBuilder::needs(const Opcodes& opcodes) {
  CpuMask cpus = 0;
  for (const OpcodeInfo* opcode : opcodes) cpus |= opcode->cpus;
  if (branch_depth == 0 && !opcodes.empty()) rule.cpus &= cpus;
}

uint32_t RuleBuilder::new_slot() {
  if (rule.slot_names.empty()) rule.slot_names.reserve(kUsualSteps);
  rule.slot_names.emplace_back();
  return rule.slot_names.size() - 1;
}

std::optional<Typed> RuleBuilder::variable(const Place& place, std::string_view name) {
  if (const Variable* found = find(name)) return found->value;
  stop_if_broken(name);
  const Description& description = library.description;
  if (name == "%subreg") return Typed{word_expr(name), Type::kWord};
  if (name.starts_with('$')) {
    if (name == "$noreg" || description.find_register(name.substr(1)))
      return builtin(BuiltinId::physical, {word_expr(name.substr(1))});
    place.fail(fmt::format("{} has no register {}", description.name.view(), name));
  }
  if (name.starts_with("cpu.")) {
    const std::string_view attribute = name.substr(4);
    const bool exists = find_attribute(description.cpus[0].attributes, attribute) != nullptr ||
                        find_attribute(description.modes[0].attributes, attribute) != nullptr;
    return exists ? std::optional(builtin(BuiltinId::cpu_attribute, {word_expr(attribute)})) : std::nullopt;
  }
  if (name.starts_with("mode.") && description.find_mode_field(name.substr(5)) >= 0)
    return builtin(BuiltinId::mode_field, {word_expr(name.substr(5))});
  if (description.find_opcode(name) != nullptr) return Typed{word_expr(name), Type::kWord};
  const std::string_view kind = library.class_or_bank(name);
  return kind.empty() ? std::nullopt : std::optional(Typed{word_expr(kind), Type::kWord});
}

void RuleBuilder::stop_if_broken(std::string_view name) {
  if (!library.broken.contains(name)) return;
  uses_broken_item = true;
  throw InputError(std::string(name) + " has an error");
}

std::optional<Typed> RuleBuilder::call(const Place& place, std::string_view name,
                                       std::vector<Typed>& arguments) {
  stop_if_broken(name);
  if (const auto found = library.tables.find(name); found != library.tables.end())
    return look_up(place, found->second, arguments);
  if (const auto found = library.externs.find(name); found != library.externs.end()) {
    const size_t wanted = (*found->second.node)[1].children.size();
    if (wanted != arguments.size())
      place.fail(fmt::format("'{}' takes {} argument{}", name, wanted, wanted == 1 ? "" : "s"));
    return Typed{builtin(BuiltinId::external, {word_expr(name), list_expr(std::move(arguments))}).expr,
                 extern_type(found->second)};
  }
  if (name == "word") return Typed{joined_expr(std::move(arguments)), Type::kWord};
  if (name == "list") return Typed{list_expr(std::move(arguments)), Type::kList};
  if (name.starts_with('.') && arguments.size() == 1 && library.description.find_subreg(name.substr(1))) {
    if (arguments[0].type == Type::kWord) return Typed{word_expr(name.substr(1)), Type::kWord};
    return builtin(BuiltinId::part, {std::move(arguments[0].expr), word_expr(name.substr(1))});
  }
  if (auto found = about_instr(library.description, name, arguments)) return found;
  if (auto found = call_spelled(place, name, arguments, *this)) return found;
  if (find_primitive(name) == nullptr && find(name) == nullptr && std::ranges::count(names(), name) != 0) {
    place.fail(
        fmt::format("'{}' takes one matched instruction: label its line, as in `i: %r = …`, and write {}(i)",
                    name, name));
  }
  return std::nullopt;
}

std::vector<std::string_view> RuleBuilder::names() const {
  std::vector<std::string_view> known{"word", "list",    "nsz", "nnan", "ninf",  "arcp",    "contract",
                                      "afn",  "reassoc", "nuw", "nsw",  "exact", "disjoint"};
  for (const auto& variable : variables) known.push_back(variable.first);
  for (const auto& external : library.externs) known.push_back(external.first);
  for (const auto& table : library.tables) known.push_back(table.first);
  for (const Builtin& each : all_builtins()) {
    if (!each.form.empty()) known.push_back(each.spelling());
  }
  const Description& description = library.description;
  for (const ModeField& field : description.mode_fields)
    known.push_back(lasting("mode." + std::string(field.name.view())));
  for (const Text& attribute : description.attribute_names) known.push_back(attribute.view());
  for (const Table<Attribute>* attributes :
       {&description.cpus[0].attributes, &description.modes[0].attributes}) {
    for (const Attribute& attribute : *attributes)
      known.push_back(lasting("cpu." + std::string(attribute.name.view())));
  }
  return known;
}

std::optional<Typed> RuleBuilder::equality(const Place& place, Typed& left, Typed& right) {
  if (left.type < Type::kValue && right.type < Type::kValue) return std::nullopt;
  const auto is_operand = [](Type type) { return type == Type::kValue || type == Type::kNumber; };
  if (!is_operand(left.type) || !is_operand(right.type)) require_type(place, right, left.type);
  return builtin(BuiltinId::same, {std::move(left.expr), std::move(right.expr)});
}

}  // namespace remir
