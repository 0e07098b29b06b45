#include "dsl/ir/constraints.h"

#include <algorithm>
#include <utility>

#include "engine/expr/ops.h"

namespace remir {

void Constraints::add(const Constraints& more) {
  traits |= more.traits;
  picked_traits |= more.picked_traits;
  choices.insert(choices.end(), more.choices.begin(), more.choices.end());
  for (const OpcodeQuestion& question : more.questions) {
    if (std::ranges::count(questions, question) == 0) questions.push_back(question);
  }
}

Constraints either(const Constraints& first, const Constraints& second) {
  Constraints shared{static_cast<Traits>(first.traits & second.traits),
                     static_cast<Traits>(first.picked_traits & second.picked_traits)};
  for (Constraints::OneOf choice : first.choices) {
    const auto other = std::ranges::find_if(second.choices, [&](const Constraints::OneOf& each) {
      return each.is_of_picked == choice.is_of_picked && each.facts[0].kind == choice.facts[0].kind;
    });
    if (other == second.choices.end()) continue;
    choice.facts.insert(choice.facts.end(), other->facts.begin(), other->facts.end());
    shared.choices.push_back(std::move(choice));
  }
  for (const OpcodeQuestion& question : first.questions) {
    if (std::ranges::count(second.questions, question) != 0) shared.questions.push_back(question);
  }
  return shared;
}

MatchRole MatchRole::as(Kind other) const {
  MatchRole role = *this;
  role.kind = other;
  return role;
}

Constraints MatchRole::having(Traits traits) const {
  return is_picked ? Constraints{.picked_traits = traits} : Constraints{.traits = traits};
}

Constraints MatchRole::with_one_of(std::vector<Fact> facts) const {
  return facts.empty() ? Constraints() : Constraints{.choices = {{is_picked, std::move(facts)}}};
}

Constraints MatchRole::if_known() const {
  if (kind == kAnswer) return {.questions = {question}};
  return kind == kNumber ? having(is_picked || is_value ? kAnyConstant : kConstantOrField) : Constraints();
}

Constraints MatchRole::if_equal_to(const Value& constant) const {
  Value pattern = constant.kind() == Value::kInt ? constant : Value();
  if (constant.kind() == Value::kFloat && elements == 1)
    pattern = ops::to_float(constant, Value::integer(width));
  if (kind != kOperand || is_bare || is_widened || !pattern.is_defined()) return {};
  std::vector<Fact> facts;
  if (!is_modifier) facts.push_back({FactKind::kConstant, constant_fact(pattern.low())});
  if (!is_value) facts.push_back({FactKind::kField, constant_fact(pattern.low())});
  return with_one_of(std::move(facts));
}

Constraints MatchRole::if_false() const { return kind == kIsWhole ? having(kPart) : Constraints(); }

Inference infer_call(BuiltinId builtin, const MatchRole& first, const Value& second) {
  const Builtin& declared = builtin_of(builtin);
  const bool is_root = first.kind == MatchRole::kRoot;
  if (is_root && declared.view == Builtin::kOfOpcode &&
      declared.signature.size() == (second.is_defined() ? 3 : 2)) {
    const OpcodeQuestion question{builtin, second};
    if (declared.signature.back() == 'b') return {.if_true = {.questions = {question}}};
    return {{.kind = MatchRole::kAnswer, .question = question}};
  }
  const bool is_operand = first.kind == MatchRole::kOperand;
  const bool is_inner = first.kind == MatchRole::kProducerOperand;
  const auto role_if = [&](bool holds, MatchRole::Kind kind) {
    return Inference{holds ? first.as(kind) : MatchRole()};
  };
  const auto trait_if = [&](bool holds, Traits trait) {
    return Inference{.if_true = first.having(holds ? trait : 0)};
  };
  switch (builtin) {
    case BuiltinId::opcode: return role_if(is_root, MatchRole::kOpcode);
    case BuiltinId::producer: return role_if(is_operand, MatchRole::kProducer);
    case BuiltinId::constant: return role_if(is_operand, MatchRole::kNumber);
    case BuiltinId::operand_type: return role_if(is_operand, MatchRole::kType);
    case BuiltinId::subreg: return role_if(is_operand, MatchRole::kSubreg);
    case BuiltinId::whole: {
      Inference whole = role_if(is_operand, MatchRole::kOperand);
      whole.role.is_widened = true;
      return whole;
    }
    case BuiltinId::known: return {.if_true = first.if_known()};
    case BuiltinId::is_dead: return trait_if(is_root, kUnread);
    case BuiltinId::is_reg: return trait_if(is_operand && first.is_use, kRegisterUse);
    case BuiltinId::is_frame_index: return trait_if(is_inner, kFromFrameIndex);
    case BuiltinId::is_virtual:
      if (first.kind == MatchRole::kResult) return trait_if(true, kVirtualResult);
      return trait_if(first.is_use && (is_operand || is_inner), is_inner ? kFromVirtual : kVirtualUse);
    default: return {};
  }
}

Inference infer_equality(const MatchRole& left, const Value& right) {
  const Name word = right.as_name();
  switch (left.kind) {
    case MatchRole::kAnswer: return {.if_true = left.if_known()};
    // Only whole numbers: -0.0 == 0.0.
    case MatchRole::kNumber:
      return {.if_true = right.kind() == Value::kInt ? left.as(MatchRole::kOperand).if_equal_to(right)
                                                     : Constraints()};
    case MatchRole::kOpcode: {
      const OpcodeInfo* opcode = left.description->find_opcode(word);
      return {.if_true = opcode == nullptr ? Constraints()
                                           : left.with_one_of({{FactKind::kAskedOpcode, opcode->id}})};
    }
    case MatchRole::kType:
      return {.if_true = left.having(word.text.find('f') != std::string_view::npos ? kFloatUse : 0)};
    case MatchRole::kSubreg: return {word == "none" ? left.as(MatchRole::kIsWhole) : MatchRole()};
    default: return {};
  }
}

}  // namespace remir
