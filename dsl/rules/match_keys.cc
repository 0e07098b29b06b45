// What a rule's root must be like for the rule to match, which is all that the decision tree knows of it.
#include <algorithm>
#include <utility>

#include "dsl/rules/match_checker.h"
#include "engine/expr/ops.h"
#include "engine/match/operands.h"

namespace remir {
namespace {

bool is_primitive(const Expr& expr, std::string_view name) {
  return expr.kind == Expr::kPrimitive && expr.primitive->name == name;
}

bool is_call(const Expr& expr, std::string_view builtin) {
  return expr.kind == Expr::kHostCall && expr.name == builtin;
}

bool is_word(const Expr& expr) {
  return expr.kind == Expr::kConstant && expr.constant.kind() == Value::kWord;
}

// Adds the words to which a chain of `||` compares `subject`; false if it is anything else.
template <class IsSubject>
bool collect_words(const Expr& condition, IsSubject is_subject, std::vector<std::string_view>& words) {
  const std::vector<Expr>& sides = condition.arguments;
  if (condition.kind == Expr::kOr)
    return collect_words(sides[0], is_subject, words) && collect_words(sides[1], is_subject, words);
  if (!is_primitive(condition, "eq") || !is_subject(sides[0]) || !is_word(sides[1])) return false;
  words.push_back(sides[1].constant.as_word());
  return true;
}

}  // namespace

bool MatchChecker::is_never_a_field(const Expr& key, const Opcodes& opcodes) {
  if (key.kind != Expr::kConstant || opcodes.empty()) return false;
  return std::ranges::all_of(opcodes, [&](const OpcodeInfo* opcode) {
    const auto is_field_at = [&](int index) {
      return index >= 0 && std::cmp_less(index, opcode->operands.size()) && is_field(opcode->operands[index]);
    };
    const int index = key.constant.kind() == Value::kWord ? opcode->operand_index(key.constant.as_word())
                                                          : static_cast<int>(key.constant.low());
    return !is_field_at(index) && std::ranges::none_of(opcode->commutes, is_field_at);
  });
}

void MatchChecker::add_key(OperandKey key) {
  if (builder_.branch_depth == 0) builder_.rule.keys.push_back(std::move(key));
}

void MatchChecker::add_producer_key(const Typed& value, const Opcodes& opcodes) {
  const auto operand = root_operands_.find(value.expr.slot);
  if (opcodes.empty() || value.expr.kind != Expr::kVariable || operand == root_operands_.end()) return;
  OperandKey key{.is_picked = operand->second};
  for (const OpcodeInfo* opcode : opcodes) key.facts.push_back(kProducerFact | opcode->id);
  add_key(std::move(key));
}

void MatchChecker::add_value_key(const Subject& subject, const Node& name) {
  if (!subject.is_of_root || !subject.is_value || subject.is_optional) return;
  if (root_values_.contains(name.text)) add_key({{kRepeatedFact}});
  if (!builder_.variables.contains(name.text)) root_values_.insert(name.text);
}

void MatchChecker::add_any_constant_key(const Subject& subject) {
  if (!subject.is_of_root || subject.is_optional) return;
  if (subject.is_picked) return add_key({{kAnyConstantFact}, true});
  if (!subject.is_value) return add_key({{kConstantOrFieldFact}});
  add_key({{++root_constant_count_ > 1 ? kTwoConstantsFact : kAnyConstantFact}});
}

bool MatchChecker::asks_of_root(const Expr& expr, std::string_view builtin) const {
  return is_call(expr, builtin) && expr.arguments[0].kind == Expr::kVariable &&
         expr.arguments[0].slot == root_slot_;
}

// `opcode(i) == A`, or `opcode(i) in [A, B]`, which keeps its subject in a slot.
void MatchChecker::add_opcode_key(const Expr& condition) {
  const bool is_held = condition.kind == Expr::kLet && asks_of_root(condition.arguments[0], "opcode");
  const auto is_subject = [&](const Expr& expr) {
    return asks_of_root(expr, "opcode") ||
           (is_held && expr.kind == Expr::kVariable && expr.slot == condition.slot);
  };
  std::vector<std::string_view> names;
  if (!collect_words(is_held ? condition.arguments[1] : condition, is_subject, names)) return;
  OperandKey key;
  for (const std::string_view name : names) {
    if (const OpcodeInfo* opcode = builder_.library.description.find_opcode(name))
      key.facts.push_back(kAskedOpcodeFact | opcode->id);
  }
  if (!key.facts.empty()) add_key(std::move(key));
}

void MatchChecker::add_constant_key(const Subject& subject, const Value& constant) {
  // A bare source may be read at another width than its operand's.
  if (!subject.is_of_root || subject.is_optional || subject.is_bare) return;
  Value pattern = constant;
  if (constant.kind() == Value::kFloat) {
    pattern = subject.elements == 1 ? ops::to_float(constant, Value::integer(subject.width)) : Value();
  } else if (constant.kind() != Value::kInt) {
    return;
  }
  if (!pattern.is_defined()) return;
  const bool is_modifier = is_call(subject.key.expr, "owned_operand");
  OperandKey key{.is_picked = subject.is_picked};
  if (!is_modifier) key.facts.push_back(kConstantFact | constant_fact(pattern.low()));
  if (!subject.is_value) key.facts.push_back(kFieldFact | constant_fact(pattern.low()));
  add_key(std::move(key));
}

void MatchChecker::note_origin(const Subject& subject, const Typed& value) {
  if (subject.is_of_root) {
    root_operands_[value.expr.slot] = subject.is_picked;
    origins_[value.expr.slot] = {Origin::kRoot, subject.is_use, subject.is_picked};
  } else if (const auto producer = root_producers_.find(subject.instr.slot);
             producer != root_producers_.end()) {
    origins_[value.expr.slot] = {Origin::kProducer, subject.is_use, producer->second};
  }
}

// `is_virtual(%x)`, `is_frame_index(%x)` or `subreg(%x) != .none`.
void MatchChecker::add_operand_kind_key(const Expr& condition) {
  const Expr* denied = is_primitive(condition, "logical_not") ? condition.arguments.data() : nullptr;
  const bool is_not_none = denied != nullptr && is_primitive(*denied, "eq") &&
                           is_word(denied->arguments[1]) && denied->arguments[1].constant.as_word() == "none";
  const Expr& call = is_not_none ? denied->arguments[0] : condition;
  if (call.kind != Expr::kHostCall || call.arguments.size() != 1 || call.arguments[0].kind != Expr::kVariable)
    return;
  const auto found = origins_.find(call.arguments[0].slot);
  if (found == origins_.end()) return;
  const auto [place, is_use, is_picked] = found->second;
  if (is_not_none) {
    if (call.name == "subreg" && place == Origin::kRoot) add_key({{kPartFact}, is_picked});
  } else if (call.name == "is_frame_index" && place == Origin::kProducer) {
    add_key({{kFromFrameIndexFact}, is_picked});
  } else if (call.name == "is_virtual" && place == Origin::kRootResult) {
    add_key({{kVirtualResultFact}});
  } else if (call.name == "is_virtual" && is_use) {
    add_key({{place == Origin::kRoot ? kVirtualFact : kFromVirtualFact}, is_picked});
  }
}

// `known(attribute(i))`, or `attribute(i) == X`.
void MatchChecker::add_attribute_key(const Expr& condition) {
  const bool needs_value = is_primitive(condition, "eq") || is_call(condition, "known");
  if (needs_value && asks_of_root(condition.arguments[0], "opcode_attribute") &&
      is_word(condition.arguments[0].arguments[1]))
    add_key({{kAttributeFact | attribute_fact(condition.arguments[0].arguments[1].constant.as_word())}});
}

void MatchChecker::add_keys_of_condition(const Expr& condition) {
  if (condition.kind == Expr::kAnd) {
    for (const Expr& side : condition.arguments) add_keys_of_condition(side);
  }
  add_opcode_key(condition);
  if (asks_of_root(condition, "is_dead")) add_key({{kUnreadFact}});
  if (asks_of_root(condition, "has_property"))
    add_key({{kPropertyFact | static_cast<Fact>(condition.arguments[1].constant.low())}});
  const bool wants_register = is_call(condition, "is_reg") || is_call(condition, "is_virtual");
  if (wants_register && condition.arguments[0].kind == Expr::kVariable &&
      condition.arguments[0].slot == picked_constant_) {
    std::erase_if(builder_.rule.keys, [&](const OperandKey& key) {
      return builder_.branch_depth == 0 && key.facts[0] == kAnyConstantFact;
    });
    add_key({{kConstantRegisterFact}, true});
  } else {
    add_operand_kind_key(condition);
  }
  add_attribute_key(condition);
  if (!is_primitive(condition, "eq")) return;
  const Expr* variable = condition.arguments.data();
  if (variable->kind == Expr::kPrimitive && variable->primitive->spelling.ends_with("signed") &&
      variable->primitive->arity == 1)
    variable = variable->arguments.data();
  const Expr& constant = condition.arguments[1];
  const auto found =
      variable->kind == Expr::kVariable ? root_constants_.find(variable->slot) : root_constants_.end();
  // Only whole numbers: -0.0 == 0.0.
  if (found != root_constants_.end() && constant.kind == Expr::kConstant &&
      constant.constant.kind() == Value::kInt) {
    add_constant_key(found->second, constant.constant);
  }
}

// `i with { S: k }` alone, where `k` is the constant in `S`.
void MatchChecker::add_key_of_emit() {
  const std::vector<Statement>& emit = builder_.rule.emit;
  if (emit.size() != 3 || !asks_of_root(emit[0].expr, "edit") || !is_call(emit[1].expr, "set") ||
      !is_call(emit[2].expr, "place"))
    return;
  const Expr& opcode = emit[0].expr.arguments[1];
  const Expr& key = emit[1].expr.arguments[1];
  const Expr& value = emit[1].expr.arguments[2];
  if (opcode.kind != Expr::kConstant || opcode.constant.is_defined() || key.kind != Expr::kVariable ||
      key.slot != picked_slot_ || value.kind != Expr::kVariable)
    return;
  const auto constant = root_constants_.find(value.slot);
  if (constant != root_constants_.end() && constant->second.is_picked && !constant->second.is_optional)
    add_key({{kFittingConstantFact}});
}

}  // namespace remir
