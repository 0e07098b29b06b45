#include "dsl/rules/rule_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "engine/builtins/builtins.h"
#include "engine/mir/instr.h"

namespace remir {
namespace {

constexpr size_t kMaxStatements = 1'000'000;
constexpr size_t kUsualSteps = 12;  // of a pattern with its `where`

constexpr std::array<std::pair<std::string_view, uint32_t>, 11> kProperties{{
    {"may_load", kMayLoad},
    {"may_store", kMayStore},
    {"has_side_effects", kHasSideEffects},
    {"is_convergent", kConvergent},
    {"is_generic", kGeneric},
    {"is_terminator", kTerminator},
    {"is_branch", kBranch},
    {"is_call", kCall},
    {"is_return", kReturn},
    {"is_phi", kPhi},
    {"is_move", kMove},
}};

Type letter_type(char letter) { return static_cast<Type>(std::string_view("abnwviml").find(letter)); }

std::vector<Expr> exprs_of(std::vector<Typed>& arguments) {
  std::vector<Expr> exprs;
  exprs.reserve(arguments.size());
  for (Typed& argument : arguments) exprs.push_back(std::move(argument.expr));
  return exprs;
}

std::optional<Typed> call_spelled(const Place& place, std::string_view name, std::vector<Typed>& arguments) {
  const Builtin* other_arity = nullptr;
  for (const Builtin& candidate : all_builtins()) {
    if (candidate.spelling != name) continue;
    other_arity = &candidate;
    if (candidate.signature.size() != arguments.size() + 1) continue;
    if (name == "width" && arguments[0].type != Type::kValue) return std::nullopt;
    for (size_t index = 0; index < arguments.size(); ++index) {
      const std::string_view source = arguments[index].expr.source;
      const Node argument{.source = place.file.contains(source.begin()) ? source : place.node.source};
      require_type({place.file, argument}, arguments[index], letter_type(candidate.signature[index]));
    }
    const bool keeps_type = candidate.signature.front() == 'a' && candidate.signature.back() == 'a';
    const Type first = arguments.empty() ? Type::kAny : arguments[0].type;
    Typed result = builtin(candidate.name, exprs_of(arguments));
    if (keeps_type) result.type = first;
    return result;
  }
  if (other_arity == nullptr) return std::nullopt;
  const size_t wanted = other_arity->signature.size() - (name.starts_with('.') ? 2 : 1);
  place.fail(fmt::format("'{}' takes {} argument{}", name, wanted, wanted == 1 ? "" : "s"));
}

constexpr std::array<std::string_view, 3> kDenormalQueries{"mode.denormals", "mode.input_denormals",
                                                           "mode.output_denormals"};

// The type and the direction name a field of the mode.
Typed denormals(const Place& place, std::string_view name, const std::vector<Typed>& arguments) {
  if (arguments.size() != 1) place.fail(fmt::format("'{}' takes 1 argument", name));
  require_type(place, arguments[0], Type::kWord);
  const auto field = [&](std::string_view suffix) {
    return builtin("mode_field", {joined_expr({arguments[0], {word_expr(suffix), Type::kWord}})});
  };
  if (name != "mode.denormals")
    return field(name == "mode.input_denormals" ? "_input_denormals" : "_output_denormals");
  return {{.kind = Expr::kOr, .arguments = {field("_input_denormals").expr, field("_output_denormals").expr}},
          Type::kBool};
}

Type extern_type(const Definition& definition) {
  const Node& type = (*definition.node)[2];
  if (type.text == "reg") return Type::kValue;
  if (type.text == "int") return Type::kNumber;
  if (type.text == "bool") return Type::kBool;
  if (type.text == "word") return Type::kWord;
  if (type.text == "list") return Type::kList;
  Place{*definition.file, type}.fail("an extern gives a reg, an int, a bool, a word or a list");
}

}  // namespace

Typed builtin(std::string_view name, std::vector<Expr> arguments) {
  static const std::unordered_map<std::string_view, uint32_t, QuickHash> kIndex = [] {
    std::unordered_map<std::string_view, uint32_t, QuickHash> index;
    for (const Builtin& each : all_builtins()) index.emplace(each.name, index.size());
    return index;
  }();
  const uint32_t index = kIndex.at(name);
  const Builtin& found = all_builtins()[index];
  return {{.kind = Expr::kHostCall, .slot = index, .name = found.name, .arguments = std::move(arguments)},
          letter_type(found.signature.back())};
}

Expr word_expr(std::string_view text) { return {.constant = Value::word(lasting(text))}; }
Expr number_expr(int64_t number) { return {.constant = Value::integer(number)}; }
Expr bool_expr(bool value) { return {.constant = Value::boolean(value)}; }

Expr list_expr(std::vector<Typed> items) {
  Expr list = builtin("empty_list").expr;
  for (Typed& item : items) list = builtin("push", {std::move(list), std::move(item.expr)}).expr;
  return list;
}

Expr joined_expr(std::vector<Typed> parts) {
  Expr word = word_expr("");
  for (Typed& part : parts) {
    const bool starts = &part == parts.data() && part.type == Type::kWord;
    word = starts ? std::move(part.expr) : builtin("join", {std::move(word), std::move(part.expr)}).expr;
  }
  return word;
}

Typed RuleBuilder::check(const Node& node, Type wanted) {
  Typed typed = check_expr(*file, node, *this, library.functions);
  if (wanted == Type::kBool) to_condition(typed);
  require_type(at(node), typed, wanted);
  return typed;
}

// A description holds a truth value as a number.
void RuleBuilder::to_condition(Typed& value) {
  if (value.expr.kind != Expr::kHostCall ||
      (value.expr.name != "cpu_attribute" && value.expr.name != "opcode_attribute"))
    return;
  value = {primitive_expr("ne", {std::move(value.expr), number_expr(0)}), Type::kBool};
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

void RuleBuilder::require(Expr condition, std::string_view source) {
  if (condition.kind == Expr::kConstant && condition.constant.is_true()) return;
  add({.kind = Statement::kCheck, .clause = add_clause(source), .expr = std::move(condition)});
}

Typed RuleBuilder::require_known(Typed value, std::string_view source) {
  if (value.expr.kind == Expr::kConstant && value.expr.constant.is_defined()) return value;
  const uint32_t slot = new_slot();
  add({.kind = Statement::kLet, .slot = slot, .clause = add_clause(source), .expr = std::move(value.expr)});
  return variable_expr(slot, value.type);
}

Typed RuleBuilder::hold(Typed value) {
  if (value.expr.kind == Expr::kConstant || value.expr.kind == Expr::kVariable) return value;
  const uint32_t slot = new_slot();
  add({.kind = Statement::kLet, .slot = slot, .expr = std::move(value.expr)});
  return variable_expr(slot, value.type);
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
  const Description& description = library.description;
  if (name == "%subreg") return Typed{word_expr(name), Type::kWord};
  if (name.starts_with('$')) {
    if (name == "$noreg" || description.find_register(name.substr(1)))
      return builtin("physical", {word_expr(name.substr(1))});
    place.fail(fmt::format("{} has no register {}", description.name.view(), name));
  }
  if (name.starts_with("cpu.")) {
    const std::string_view attribute = name.substr(4);
    const bool exists = find_attribute(description.cpus[0].attributes, attribute) != nullptr ||
                        find_attribute(description.modes[0].attributes, attribute) != nullptr;
    return exists ? std::optional(builtin("cpu_attribute", {word_expr(attribute)})) : std::nullopt;
  }
  if (name.starts_with("mode.") && description.find_mode_field(name.substr(5)) >= 0)
    return builtin("mode_field", {word_expr(name.substr(5))});
  if (description.find_opcode(name) != nullptr) return Typed{word_expr(name), Type::kWord};
  const std::string_view kind = library.class_or_bank(name);
  return kind.empty() ? std::nullopt : std::optional(Typed{word_expr(kind), Type::kWord});
}

std::optional<Typed> RuleBuilder::about_instr(std::string_view name, std::vector<Typed>& arguments) const {
  if (arguments.size() != 1) return std::nullopt;
  const bool is_instr = arguments[0].type == Type::kInstr;
  if (is_instr && instr_flag_named(name) != 0)
    return builtin("has_flag", {std::move(arguments[0].expr), word_expr(name)});
  for (const auto& [property, flag] : kProperties) {
    if (is_instr && name == property)
      return builtin("has_property", {std::move(arguments[0].expr), number_expr(flag)});
  }
  const bool is_attribute = std::ranges::any_of(library.description.attribute_names,
                                                [&](const Text& known) { return known == name; });
  if (!is_attribute || (!is_instr && arguments[0].type != Type::kWord && arguments[0].type != Type::kAny))
    return std::nullopt;
  return builtin("opcode_attribute", {std::move(arguments[0].expr), word_expr(name)});
}

std::optional<Typed> RuleBuilder::call(const Place& place, std::string_view name,
                                       std::vector<Typed>& arguments) {
  if (const auto found = library.externs.find(name); found != library.externs.end()) {
    const size_t wanted = (*found->second.node)[1].children.size();
    if (wanted != arguments.size())
      place.fail(fmt::format("'{}' takes {} argument{}", name, wanted, wanted == 1 ? "" : "s"));
    return Typed{builtin("external", {word_expr(name), list_expr(std::move(arguments))}).expr,
                 extern_type(found->second)};
  }
  if (name == "word") return Typed{joined_expr(std::move(arguments)), Type::kWord};
  if (std::ranges::count(kDenormalQueries, name) != 0) return denormals(place, name, arguments);
  if (name == "list") return Typed{list_expr(std::move(arguments)), Type::kList};
  if (name.starts_with('.') && arguments.size() == 1 && library.description.find_subreg(name.substr(1))) {
    if (arguments[0].type == Type::kWord) return Typed{word_expr(name.substr(1)), Type::kWord};
    return builtin("part", {std::move(arguments[0].expr), word_expr(name.substr(1))});
  }
  if (auto found = about_instr(name, arguments)) return found;
  if (auto found = call_spelled(place, name, arguments)) return found;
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
  for (const auto& property : kProperties) known.push_back(property.first);
  for (const Builtin& each : all_builtins()) {
    if (!each.spelling.empty()) known.push_back(each.spelling);
  }
  const Description& description = library.description;
  known.insert(known.end(), kDenormalQueries.begin(), kDenormalQueries.end());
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
  return builtin("same", {std::move(left.expr), std::move(right.expr)});
}

}  // namespace remir
