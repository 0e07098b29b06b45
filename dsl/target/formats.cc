#include "dsl/target/formats.h"

#include <algorithm>

#include "dsl/syntax/family.h"

namespace remir::describe {
namespace {

constexpr int kMaxGroupDepth = 8;
constexpr size_t kMaxFields = 127;  // operand numbers are kept in a signed byte
constexpr ptrdiff_t kMaxOptional = 24;
constexpr std::string_view kOfLlvm = "llvm";

}  // namespace

Formats::Formats(const Script& script, const TargetModel& model, const NameList& opcodes,
                 const NameList& registers)
    : script_(script), model_(model), registers_(registers) {
  for (const Statement& statement : script.all("mc_type")) {
    const OperandSpec spec(script, statement.properties());
    for (const Node& type : statement.after_keyword()) by_mc_type_[script.number(type)].override_with(spec);
  }
  for (const Statement& statement : script.all("group"))
    groups_[head(script.words(1, statement)[0])] = &statement.node();
  for (const Statement& statement : script.all("operand", "format")) {
    if (statement.keyword() == "operand") {
      const OperandSpec spec(script, statement.properties());
      for (const Node& name : statement.after_keyword())
        by_name_.emplace_back(NamePattern(script, name), spec);
      continue;
    }
    const Node& name = script.words(1, statement)[0];
    Fields fields;
    add_fields(statement, 0, fields);
    if (std::ranges::count(fields, true, &Field::is_optional) > kMaxOptional) {
      script.fail(name, "a format has at most " + std::to_string(kMaxOptional) + " optional operands");
    }
    if (!formats_.emplace(name.text, std::move(fields)).second)
      script.fail(name, "this format is defined twice");
  }
  for (const Statement& statement : script.all("names")) learn_names(statement, opcodes);
}

void Formats::learn_names(const Statement& statement, const NameList& opcodes) {
  const OpcodeModel& opcode = model_.opcodes[opcodes.one(statement.terms()[1])];
  const Terms names = statement.terms().subspan(2);
  if (names.size() != opcode.operands.size())
    script_.fail(statement.terms()[1], "MC gives " + opcode.name + " " + shape_of(opcode));
  for (size_t i = 0; i < names.size(); ++i) {
    const int16_t number = opcode.operands[i].mc_name;
    if (number < 0) script_.fail(names[i], "LLVM has no name for this operand");
    const std::string& known = by_mc_name_.try_emplace(number, field_named(names[i].text)).first->second.name;
    if (known != names[i].text) script_.fail(names[i], "an earlier line calls this operand '" + known + "'");
  }
}

Formats::Field Formats::field_named(std::string name) const {
  Field field{.name = std::move(name), .is_optional = false};
  for (const auto& [pattern, spec] : by_name_) {
    if (pattern.matches(field.name)) field.spec.override_with(spec);
  }
  return field;
}

bool Formats::choose_by_mc_names(const OpcodeModel& opcode, std::vector<const Field*>& chosen) const {
  for (const OperandModel& operand : opcode.operands) {
    const auto field = by_mc_name_.find(operand.mc_name);
    if (field == by_mc_name_.end() || !field->second.spec.admits(script_, model_, opcode, chosen.size()))
      return chosen.clear(), false;
    chosen.push_back(&field->second);
  }
  return true;
}

void Formats::add_fields(const Statement& definition, int depth, Fields& fields) {
  for (const Statement& line : definition.body()) {
    OperandSpec own(script_, line.properties());
    if (line.has_value()) own.set(OperandSpec::kResult, line.node());
    for (const Node& term : line.terms()) add_term(term, own, depth, fields);
    for (const Node& term : line.value()) add_term(term, {}, depth, fields);
  }
}

void Formats::add_term(const Node& term, const OperandSpec& own, int depth, Fields& fields) {
  if (!term.is(Syntax::kCall)) {
    if (fields.size() == kMaxFields) script_.fail(term, "a format has at most 127 operands");
    const bool is_optional = term.text.ends_with('?');
    Field field = field_named(term.text.substr(0, term.text.size() - (is_optional ? 1 : 0)));
    field.is_optional = is_optional;
    field.spec.override_with(own);
    fields.push_back(std::move(field));
    return;
  }
  const auto group = groups_.find(head(term));
  if (group == groups_.end()) script_.fail(term, "there is no group '" + head(term) + "'");
  if (depth == kMaxGroupDepth) script_.fail(term, "groups nest more than 8 deep here");
  const Terms parameters = arguments(Statement(*group->second).terms()[1]);
  const Terms values = script_.arguments_of(parameters.size(), term);
  Node& expanded = expanded_groups_.emplace_back(*group->second);
  for (size_t i = 0; i < values.size(); ++i) {
    substitute(expanded, parameters[i].text,
               {.kind = Syntax::kAtom, .text = values[i].text == "_" ? "" : values[i].text});
  }
  const size_t first = fields.size();
  add_fields(Statement(expanded), depth + 1, fields);
  for (size_t i = first; i < fields.size(); ++i) fields[i].spec.override_with(own);
}

void Formats::check_exists(const Node& name) const {
  if (formats_.contains(name.text) || name.text == kOfLlvm) return;
  std::vector<std::string_view> names;
  names.reserve(formats_.size());
  for (const auto& format : formats_) names.push_back(format.first);
  script_.fail(name, "there is no format '" + head(name) + "'" + did_you_mean(head(name), names));
}

bool Formats::fits(const Field& field, const OpcodeModel& opcode,
                   const std::vector<const Field*>& before) const {
  const size_t index = before.size();
  if ((field.spec[OperandSpec::kResult] != nullptr) != (index < opcode.results)) return false;
  const int tied_to = opcode.operands[index].tied_to;  // NOLINT(bugprone-signed-char-misuse): -1 is meant
  const Node* tie = field.spec[OperandSpec::kTied];
  if ((tie != nullptr) != (tied_to >= 0)) return false;
  if (tie != nullptr && before.at(tied_to)->name != script_.arguments_of(1, *tie)[0].text) return false;
  return field.spec.admits(script_, model_, opcode, index);
}

bool Formats::fit(std::span<const Field> fields, const OpcodeModel& opcode,
                  std::vector<const Field*>& chosen) const {
  const size_t left = opcode.operands.size() - chosen.size();
  if (fields.size() < left) return false;
  if (fields.empty()) return true;
  if (left != 0 && fits(fields[0], opcode, chosen)) {
    chosen.push_back(fields.data());
    if (fit(fields.subspan(1), opcode, chosen)) return true;
    chosen.pop_back();
  }
  return fields[0].is_optional && fit(fields.subspan(1), opcode, chosen);
}

bool Formats::apply(Terms names, OpcodeModel& opcode) const {
  std::vector<const Field*> chosen;
  const auto is_fitting = [&](const Node& name) {
    const auto format = formats_.find(name.text);
    return format != formats_.end() ? fit(format->second, opcode, chosen)
                                    : choose_by_mc_names(opcode, chosen);
  };
  if (std::ranges::none_of(names, is_fitting)) return false;
  opcode.flags |= kNamedOperands;
  for (size_t i = 0; i < chosen.size(); ++i) opcode.operands[i].name = chosen[i]->name;
  for (size_t i = 0; i < chosen.size(); ++i) {
    OperandSpec spec;
    if (const auto typed = by_mc_type_.find(opcode.operands[i].mc_type); typed != by_mc_type_.end())
      spec = typed->second;
    spec.override_with(chosen[i]->spec);
    spec.apply(script_, registers_, opcode, i);
  }
  return true;
}

std::string Formats::shape_of(const OpcodeModel& opcode) const {
  std::string shape = std::to_string(opcode.operands.size()) + " operands:";
  for (size_t i = 0; i < opcode.operands.size(); ++i) {
    const OperandModel& operand = opcode.operands[i];
    shape += " " + (operand.classes[0] == kNoClass ? "_" : model_.classes[operand.classes[0]].name);
    if (operand.mc_name >= 0 && !by_mc_name_.contains(operand.mc_name)) shape += "(in no `names` line)";
    if (operand.tied_to >= 0) shape += "(tied to " + std::to_string(operand.tied_to) + ")";
    if (i + 1 == opcode.results) shape += " =";
  }
  return shape;
}

}  // namespace remir::describe
