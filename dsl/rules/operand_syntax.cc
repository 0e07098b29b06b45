#include "dsl/rules/operand_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/mir/instr.h"

namespace remir {

const Node& core_of(const Node& operand) {
  return *std::ranges::find_if(operand.children,
                               [](const Node& child) { return !child.is(Syntax::kPrefix); });
}

bool has_prefix(const Node& operand, std::string_view prefix) {
  return std::ranges::any_of(
      operand.children, [&](const Node& child) { return child.is(Syntax::kPrefix) && child.text == prefix; });
}

Expr class_annotation(RuleBuilder& builder, const Node& operand) {
  const Node* annotation = operand.find(Syntax::kClass);
  if (annotation == nullptr || (*annotation)[0].text == "_") return {};
  const Node& name = (*annotation)[0];
  if (!name.is(Syntax::kName) || builder.variables.contains(name.text))
    return builder.check(name, Type::kWord).expr;
  const std::string_view found = builder.library.class_or_bank(name.text);
  if (!found.empty()) return word_expr(found);
  const Description& description = builder.library.description;
  std::vector<std::string_view> known;
  for (const ClassInfo& each : description.classes) known.push_back(each.name.view());
  for (const ClassAlias& each : description.class_aliases) known.push_back(each.name.view());
  for (const Text& each : description.banks) known.push_back(each.view());
  builder.at(name).fail(
      fmt::format("unknown register class or bank '{}'{}", name.text, did_you_mean(name.text, known)));
}

Expr type_annotation(const Node& operand) {
  const Node* type = operand.find(Syntax::kType);
  return type == nullptr ? Expr{} : word_expr(type->text.substr(1, type->text.size() - 2));
}

int64_t flags_of(const Node& instr) {
  int64_t flags = 0;
  for (const Node* flag : instr.all(Syntax::kFlag))
    flags |= flag->text == "keep_flags" ? int64_t{-1} : instr_flag_named(flag->text);
  return flags;
}

std::string operand_list(const OpcodeInfo& opcode) {
  std::string list;
  for (const OperandInfo& operand : opcode.operands)
    list += fmt::format("{}{}", list.empty() ? "" : ", ", operand.name.view());
  return list;
}

Key key_of(RuleBuilder& builder, const Node& field, const Opcodes& opcodes, const Expr& instr) {
  const Place place = builder.at(field[0]);
  const std::string name = field[0].is(Syntax::kString) ? unquoted(field[0]) : field[0].text;
  const size_t close = name.starts_with("${") ? name.find('}') : std::string::npos;
  const std::string variable = close == std::string::npos ? name : name.substr(2, close - 2);
  const Variable* index =
      close != std::string::npos || field[0].is(Syntax::kName) ? builder.find(variable) : nullptr;
  if (index != nullptr && (close == std::string::npos || close + 1 == name.size()))
    return {.expr = index->value.expr,
            .is_picked = index->value.inferred.role.kind == MatchRole::kPickedIndex};
  if (index != nullptr)
    return {builtin(BuiltinId::owned_operand, {instr, index->value.expr, word_expr(name.substr(close + 1))})
                .expr};

  const bool is_optional = field.find(Syntax::kOptional) != nullptr;
  const OperandInfo* info = nullptr;
  for (const OpcodeInfo* opcode : opcodes) {
    if (const int found = opcode->operand_index(name); found >= 0) {
      info = &opcode->operands[found];
    } else if (!opcode->is(kNamedOperands)) {
      place.fail(fmt::format("the description does not name the operands of {}; give them by position",
                             opcode->name.view()));
    } else if (!is_optional) {
      std::vector<std::string_view> known;
      for (const OperandInfo& operand : opcode->operands) known.push_back(operand.name.view());
      const std::string suggestion = did_you_mean(name, known);
      place.fail(fmt::format("{} has no operand '{}'{}", opcode->name.view(), name,
                             suggestion.empty() ? "; it has " + operand_list(*opcode) : suggestion));
    }
  }
  if (info == nullptr) info = builder.library.any_operand(name);
  if (info == nullptr)
    place.fail(fmt::format("no opcode has an operand '{}'{}", name,
                           did_you_mean(name, builder.library.operand_names())));
  return {word_expr(name), info};
}

void check_value_of(const Place& place, const OperandInfo* info, const Typed& value) {
  if (info == nullptr || info->kind == OperandKind::kAny || value.type == Type::kAny) return;
  const std::string_view name = info->name.view();
  if (value.type > Type::kValue) place.fail(fmt::format("{} cannot be {}", name, type_name(value.type)));
  if (value.type == Type::kBool && info->kind != OperandKind::kFlag &&
      info->kind != OperandKind::kImmediate) {
    place.fail(fmt::format("{} is no flag, so it cannot be true or false", name));
  }
  if (value.type != Type::kWord) return;
  if (info->kind != OperandKind::kEnum)
    place.fail(fmt::format("{} is no enum, so it cannot be a word", name));
  if (value.expr.kind != Expr::kConstant) return;
  std::string values;
  for (const EnumValue& each : info->values) {
    if (each.name == value.expr.constant.as_word()) return;
    values += fmt::format("{}.{}", values.empty() ? "" : ", ", each.name.view());
  }
  place.fail(fmt::format("{} has no value .{}; it has {}", name, value.expr.constant.as_word(), values));
}

}  // namespace remir
