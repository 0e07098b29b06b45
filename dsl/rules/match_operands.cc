#include <fmt/core.h>

#include <algorithm>

#include "dsl/rules/match_checker.h"

namespace remir {
namespace {

constexpr int kNeg = 1;
constexpr int kAbs = 2;

bool is_predicate(std::string_view name) {
  constexpr std::string_view kPredicates =
      " eq ne ugt uge ult ule sgt sge slt sle false oeq ogt oge olt ole one ord uno ueq une true ";
  return kPredicates.find(" " + std::string(name) + " ") != std::string_view::npos;
}

// The node under a `-` and `| |`, and those as bits.
std::pair<const Node*, int> under_modifiers(const Node& core) {
  const Node* inner = &core;
  int modifiers = 0;
  for (const auto& [spelling, bit] : {std::pair("-", kNeg), std::pair("|", kAbs)}) {
    if (!inner->is(Syntax::kUnary) || (*inner)[0].text != spelling) continue;
    modifiers |= bit;
    inner = &(*inner)[1];
  }
  return {inner, modifiers};
}

bool is_value_pattern(const Node& node) {
  const Node& base = node.is(Syntax::kMember) || node.is(Syntax::kIndex) ? node[0] : node;
  return (base.is(Syntax::kValue) && base.text != "%subreg") || base.is(Syntax::kRegister);
}

bool is_variable_name(const Node& node) {
  return node.is(Syntax::kName) && node.text != "true" && node.text != "false";
}

Node as_operand(const Node& term) {
  return {.kind = Syntax::kOperand, .source = term.source, .children = {term}};
}

}  // namespace

void MatchChecker::bind_or_compare(const Node& name, const Typed& value, bool must_be_used) {
  if (name.text == "_") return;
  if (!name.children.empty()) builder_.at(name).fail("expected a name");
  Variable* known = builder_.find(name.text);
  if (known == nullptr) {
    builder_.bind(name, value, must_be_used);
    return;
  }
  const auto is_operand = [](Type type) { return type == Type::kValue || type == Type::kNumber; };
  if (!is_operand(value.type) || !is_operand(known->value.type))
    require_type(builder_.at(name), known->value, value.type);
  builder_.require(builtin(BuiltinId::same, {value.expr, known->value.expr}).expr, name.source);
  if (known->is_source || is_at_result_ || value.type != Type::kValue) return;
  known->value = builder_.hold(value);
  known->is_source = true;
}

Typed MatchChecker::read(const Subject& subject, const Node& operand, int modifiers) {
  if (subject.value) {
    if (modifiers == 0) return *subject.value;
    const Expr has_them{
        .kind = Expr::kAnd,
        .arguments = {primitive_expr("eq", {builtin(BuiltinId::is_negated, {subject.value->expr}).expr,
                                            bool_expr((modifiers & kNeg) != 0)}),
                      primitive_expr("eq", {builtin(BuiltinId::is_magnitude, {subject.value->expr}).expr,
                                            bool_expr((modifiers & kAbs) != 0)})}};
    builder_.require(has_them, operand.source);
    return builder_.hold(builtin(BuiltinId::unmodified, {subject.value->expr}));
  }
  const bool is_bare = has_prefix(operand, "bare");
  Typed value = is_bare || has_prefix(operand, "src")
                    ? builtin(is_bare ? BuiltinId::bare_source : BuiltinId::modified_source,
                              {subject.instr, subject.key.expr})
                    : builtin(BuiltinId::source, {subject.instr, subject.key.expr, number_expr(modifiers)});
  value = subject.is_optional ? builder_.hold(std::move(value))
                              : builder_.require_known(std::move(value), operand.source);
  value.inferred.role = subject.role;
  return value;
}

Typed MatchChecker::read_field(const Subject& subject, const Node& operand) {
  if (subject.value) return *subject.value;
  Typed value = builtin(BuiltinId::field, {subject.instr, subject.key.expr});
  switch (subject.key.info == nullptr ? OperandKind::kAny : subject.key.info->kind) {
    case OperandKind::kFlag: value.type = Type::kBool; break;
    case OperandKind::kEnum: value.type = Type::kWord; break;
    case OperandKind::kImmediate: value.type = Type::kNumber; break;
    default: break;
  }
  return subject.is_optional ? builder_.hold(std::move(value))
                             : builder_.require_known(std::move(value), operand.source);
}

void MatchChecker::check_annotations(const Node& operand, const Typed& value) {
  if (Expr kind = class_annotation(builder_, operand);
      kind.kind != Expr::kConstant || kind.constant.is_defined()) {
    builder_.require(builtin(BuiltinId::is_in, {value.expr, std::move(kind)}).expr, operand.source);
  }
  if (operand.find(Syntax::kType) != nullptr)
    builder_.require(builtin(BuiltinId::has_type, {value.expr, type_annotation(operand)}).expr,
                     operand.source);
}

// `%x`, `%x.sub0`, `%x[s]`, `$vcc` or `$alu_const[k]`. Returns the operand.
Typed MatchChecker::check_value(const Node& operand, const Node& core, const Subject& subject,
                                int modifiers) {
  const Typed value = read(subject, operand, modifiers);
  const Node& base = core.children.empty() ? core : core[0];
  if (base.is(Syntax::kRegister)) {
    builder_.variables.erase(base.text);
    builder_.require(builtin(BuiltinId::is_register, {value.expr, builder_.check(base).expr}).expr,
                     core.source);
    if (core.is(Syntax::kIndex))
      check_operand(as_operand(core[1]),
                    {.value = builder_.hold(builtin(BuiltinId::selector, {value.expr}))});
    if (&base == &core) builder_.bind(base, value);
    return value;
  }
  if (&base == &core && subject.role.is_value) {
    if (root_values_.contains(core.text)) builder_.rule.constraints.traits |= kRepeated;
    if (!builder_.variables.contains(core.text)) root_values_.insert(core.text);
  }
  // Blocks and stack objects of a pasted line stand for any.
  if (&base == &core || base.text == "%bb" || base.text == "%stack") {
    bind_or_compare(&base == &core ? core : Node{.source = core.source, .text = std::string(core.source)},
                    value, false);
    return value;
  }
  const Typed part = builder_.require_known(builtin(BuiltinId::subreg, {value.expr}), core.source);
  if (core.is(Syntax::kMember)) {
    if (!builder_.library.description.find_subreg(core[1].text))
      builder_.at(core[1]).fail(fmt::format("unknown subregister '{}'", core[1].source));
    builder_.require(primitive_expr("eq", {part.expr, word_expr(core[1].text)}), core.source);
  } else {
    check_operand(as_operand(core[1]), {.value = part});
  }
  bind_or_compare(base, builder_.require_known(ask(BuiltinId::whole, value), core.source), false);
  return value;
}

void MatchChecker::require_constant(const Typed& value, Expr wanted, const Node& operand) {
  builder_.rule.constraints.add(value.inferred.role.if_equal_to(wanted.constant));
  builder_.require(builtin(BuiltinId::is_constant, {value.expr, std::move(wanted)}), operand.source);
}

// `const k` or `imm k`.
void MatchChecker::check_number(const Node& operand, const Subject& subject) {
  const Node& core = core_of(operand);
  const Typed value = read(subject, operand, 0);
  const bool is_in_place = has_prefix(operand, "imm");
  const Typed number = builder_.require_known(
      ask(is_in_place ? BuiltinId::immediate : BuiltinId::constant, value), operand.source);
  if (!is_in_place && subject.role.is_value && ++root_constant_count_ > 1)
    builder_.rule.constraints.traits |= kTwoConstants;
  if (is_variable_name(core)) {
    bind_or_compare(core, number, true);
  } else {
    require_constant(value, builder_.check(core, Type::kNumber).expr, operand);
  }
  check_annotations(operand, value);
  if (const Node* alias = operand.find(Syntax::kAlias)) bind_or_compare((*alias)[0], value, false);
}

void MatchChecker::check_literal(const Node& operand, const Node& core, const Subject& subject) {
  const Typed wanted = builder_.check(core);
  const OperandInfo* info = subject.key.info;
  check_value_of(builder_.at(core), info, wanted);
  const bool is_flag = info != nullptr && info->kind == OperandKind::kFlag;
  const bool is_typed_truth = wanted.type == Type::kBool && has_prefix(operand, "i1");
  if (!is_typed_truth && (is_flag || wanted.type == Type::kBool || wanted.type == Type::kWord)) {
    const Typed found = read_field(subject, operand);
    Expr is_it = builtin(BuiltinId::same, {found.expr, wanted.expr}).expr;
    if (subject.is_optional)
      is_it = {.kind = Expr::kOr,
               .arguments = {primitive_expr("logical_not", {builtin(BuiltinId::known, {found.expr}).expr}),
                             std::move(is_it)}};
    builder_.require(std::move(is_it), operand.source);
    return;
  }
  const Typed value = read(subject, operand, 0);
  if (wanted.type == Type::kValue)
    return builder_.require(builtin(BuiltinId::same, {value.expr, wanted.expr}), operand.source);
  require_constant(value, is_typed_truth ? number_expr(wanted.expr.constant.is_true() ? 1 : 0) : wanted.expr,
                   operand);
}

// `intpred(eq)`, `floatpred(p)` or `intrinsic(@name)`.
void MatchChecker::check_named_operand(const Node& call, const Node& operand, const Subject& subject) {
  if (call.children.size() != 2) builder_.at(call).fail(fmt::format("'{}' takes 1 argument", call[0].text));
  const Node& name = call[1];
  const Typed found{read_field(subject, operand).expr, Type::kWord};
  const bool is_literal = name.is(Syntax::kName) && is_predicate(name.text);
  if (name.is(Syntax::kName) && !is_literal) return bind_or_compare(name, found, true);
  const Expr wanted = is_literal ? word_expr(name.text) : builder_.check(name, Type::kWord).expr;
  if (subject.role.kind == MatchRole::kOperand && wanted.kind == Expr::kConstant)
    builder_.rule.constraints.add(
        MatchRole().with_one_of({{FactKind::kName, name_fact(wanted.constant.as_name())}}));
  builder_.require(builtin(BuiltinId::same, {found.expr, wanted}).expr, operand.source);
}

void MatchChecker::check_shared(const Node& call, const Typed& value) {
  const Definition& definition = builder_.library.patterns.at(call[0].text);
  const std::vector<Node>& parameters = (*definition.node)[1].children;
  if (parameters.size() + 1 != call.children.size()) {
    builder_.at(call).fail(fmt::format("'{}' takes {} argument{}", call[0].text, parameters.size(),
                                       parameters.size() == 1 ? "" : "s"));
  }
  RuleBuilder::Variables inputs;
  std::map<size_t, Typed> outputs;
  for (size_t index = 0; index < parameters.size(); ++index) {
    const Node& argument = call[index + 1];
    const bool is_free =
        (argument.is(Syntax::kValue) || is_variable_name(argument)) &&
        !builder_.variables.contains(argument.text) &&
        (argument.is(Syntax::kValue) || !builder_.variable(builder_.at(argument), argument.text));
    if (is_free || (argument.is(Syntax::kCall) && builder_.library.patterns.contains(argument[0].text))) {
      outputs[index] = variable_expr(builder_.new_slot(), Type::kAny);
    } else {
      inputs[parameters[index].text] = {builder_.hold(builder_.check(argument))};
    }
  }
  const auto check_alternative = [&](const Node& alternative) {
    if (alternative[0].is(Syntax::kLine)) {
      check_nested(alternative[0], value);
    } else {
      check_operand(alternative[0], {.value = value});
    }
    for (const Node* clause : alternative.all(Syntax::kClause)) check_clause(*clause, false);
    for (auto& [index, output] : outputs) {
      const Variable* bound = builder_.find(parameters[index].text);
      if (bound == nullptr)
        builder_.at(alternative)
            .fail(fmt::format("this alternative gives no value to {}", parameters[index].text));
      output.type =
          output.type == Type::kAny || bound->value.type == Type::kValue ? bound->value.type : output.type;
      builder_.add({.kind = Statement::kLet, .slot = output.expr.slot, .expr = bound->value.expr});
    }
    builder_.report_unused(builder_.variables);
  };
  const std::vector<const Node*> alternatives = definition.node->all(Syntax::kAlternative);
  Statement choice{.kind = Statement::kEither};
  Constraints shared;
  for (const Node* alternative : alternatives) {
    const auto fill = [&] {
      builder_.inside(call, definition, inputs, [&] { check_alternative(*alternative); });
    };
    if (alternatives.size() == 1) {
      fill();
      continue;
    }
    Constraints asked;
    choice.branches.push_back(builder_.branch(asked, fill));
    shared = choice.branches.size() == 1 ? asked : either(shared, asked);
  }
  builder_.rule.constraints.add(shared);
  builder_.line = call.source;
  if (!choice.branches.empty()) builder_.add(std::move(choice));
  for (const auto& [index, output] : outputs) check_operand(as_operand(call[index + 1]), {.value = output});
}

void MatchChecker::check_operand(const Node& operand, const Subject& subject) {
  const Node& core = core_of(operand);
  const auto [inner, modifiers] = under_modifiers(core);
  const std::string_view callee = core.is(Syntax::kCall) ? std::string_view(core[0].text) : "";
  const OperandKind kind = subject.key.info == nullptr ? OperandKind::kAny : subject.key.info->kind;
  if (operand.find(Syntax::kMany) != nullptr)
    builder_.at(operand).fail("`...` takes the remaining operands by position");
  if (has_prefix(operand, "const") || has_prefix(operand, "imm")) return check_number(operand, subject);
  if (callee == "intpred" || callee == "floatpred" || callee == "intrinsic")
    return check_named_operand(core, operand, subject);
  Typed value;
  if (is_value_pattern(*inner)) {
    value = check_value(operand, *inner, subject, modifiers);
  } else if (core.is(Syntax::kLine) || builder_.library.patterns.contains(callee)) {
    value = read(subject, operand, 0);
    check_annotations(operand, value);
    core.is(Syntax::kLine) ? check_nested(core, value) : check_shared(core, value);
    if (const Node* alias = operand.find(Syntax::kAlias)) bind_or_compare((*alias)[0], value, false);
    return;
  } else if (core.text == "_" || has_prefix(operand, "src")) {
    value = read(subject, operand, 0);
    bind_or_compare(core, value, true);
  } else if (is_variable_name(core) && !builder_.variables.contains(core.text)) {
    if (kind == OperandKind::kSource || kind == OperandKind::kRegister) {
      builder_.at(core).fail(fmt::format("{0} holds a value: write %{1}, const {1} or src {1}",
                                         subject.key.info->name.view(), core.text));
    }
    return bind_or_compare(core, read_field(subject, operand), true);
  } else if (is_variable_name(core) && builder_.variables.at(core.text).value.type == Type::kAny) {
    return bind_or_compare(core, read_field(subject, operand), true);
  } else {
    return check_literal(operand, core, subject);
  }
  check_annotations(operand, value);
  if (const Node* alias = operand.find(Syntax::kAlias)) bind_or_compare((*alias)[0], value, false);
}

}  // namespace remir
