#include "dsl/target/operand_spec.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace remir::describe {
namespace {

std::optional<OperandKind> kind_named(std::string_view name) {
  if (name == "reg") return OperandKind::kRegister;
  if (name == "source") return OperandKind::kSource;
  if (name == "imm") return OperandKind::kImmediate;
  if (name == "flag") return OperandKind::kFlag;
  if (name == "enum") return OperandKind::kEnum;
  if (name == "any") return OperandKind::kAny;
  return std::nullopt;
}

// 0 if `text` does not start with a number.
unsigned take_number(std::string_view& text) {
  unsigned number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

// `int` and `untyped` leave the width to the operand's class.
std::optional<ValueType> type_named(std::string_view name) {
  if (name == "untyped") return ValueType{};
  if (name == "int") return ValueType{.kind = ValueType::kInt};
  if (name == "lane_mask") return ValueType{.kind = ValueType::kLaneMask};
  ValueType type;
  if (name.starts_with('v')) {
    name.remove_prefix(1);
    type.elements = static_cast<uint8_t>(take_number(name));
  }
  if (name == "bf16") return ValueType{ValueType::kBrainFloat, type.elements, 16};
  if (!name.starts_with('i') && !name.starts_with('f')) return std::nullopt;
  type.kind = name[0] == 'i' ? ValueType::kInt : ValueType::kFloat;
  name.remove_prefix(1);
  type.element_bits = static_cast<uint16_t>(take_number(name));
  return name.empty() && type.bits() != 0 ? std::optional(type) : std::nullopt;
}

void apply_kind(const Script& script, const Node& term, OperandModel& operand) {
  operand.kind = kind_named(head(term)).value_or(OperandKind::kAny);
  operand.min = std::numeric_limits<int64_t>::min();
  operand.max = std::numeric_limits<int64_t>::max();
  operand.values.clear();
  if (operand.kind == OperandKind::kEnum) {
    if (arguments(term).empty()) script.fail(term, "an enum needs values");
    int64_t next = 0;
    for (const Node& value : arguments(term)) {
      if (value.is(Syntax::kCall)) next = script.number(script.arguments_of(1, value)[0]);
      operand.values.emplace_back(head(value), next++);
    }
    const auto [least, most] =
        std::ranges::minmax(operand.values, {}, [](const auto& value) { return value.second; });
    operand.min = least.second;
    operand.max = most.second;
  } else if (term.is(Syntax::kCall)) {
    const Terms range = script.arguments_of(2, term);
    operand.min = script.number(range[0]);
    operand.max = script.number(range[1]);
  }
}

void apply_neutral(const Script& script, const NameList& registers, const Node& term, OperandModel& operand) {
  operand.has_neutral = head(term) == "neutral";
  if (!operand.has_neutral) return;
  const Node& value = script.arguments_of(1, term)[0];
  if (value.text.starts_with('$')) {
    operand.neutral_register = static_cast<PhysRegId>(registers.one(value));
    return;
  }
  const auto named =
      std::ranges::find(operand.values, value.text, [](const auto& entry) { return entry.first; });
  operand.neutral = named != operand.values.end() ? named->second : script.number(value);
  if (operand.neutral < operand.min || operand.neutral > operand.max)
    script.fail(value, "this is out of the operand's range");
}

int8_t operand_named(const Script& script, const OpcodeModel& opcode, const Node& name) {
  const int8_t index = opcode.operand_index(name.text);
  if (index < 0) script.fail(name, opcode.name + " has no operand '" + name.text + "'");
  return index;
}

ModifierBits modifier_bits(const Script& script, const OpcodeModel& opcode, const Node& term) {
  if (head(term) == "plain") return {};
  const Terms words = script.arguments_of(2, term);
  return {operand_named(script, opcode, words[0]), static_cast<uint8_t>(script.number(words[1]))};
}

}  // namespace

OperandSpec::OperandSpec(const Script& script, Terms properties) {
  const std::map<std::string_view, Slot> slots = {{"result", kResult},
                                                  {"tied", kTied},
                                                  {"class", kClass},
                                                  {"bank", kBank},
                                                  {"neutral", kNeutral},
                                                  {"required", kNeutral},
                                                  {"of", kOwner},
                                                  {"neg", kNeg},
                                                  {"abs", kAbs},
                                                  {"part_of_value", kPartOfValue},
                                                  {"unchecked", kUnchecked},
                                                  {"hints", kHints}};
  for (const Node& term : properties) {
    const std::string& name = head(term);
    if (kind_named(name)) {
      slots_[kKind] = &term;
    } else if (type_named(name)) {
      slots_[kType] = &term;
    } else if (name == "plain") {
      slots_[kNeg] = slots_[kAbs] = &term;
    } else if (const auto slot = slots.find(name); slot != slots.end()) {
      slots_[slot->second] = &term;
    } else {
      script.fail(term, "unknown property '" + name + "'");
    }
  }
}

void OperandSpec::override_with(const OperandSpec& other) {
  for (size_t slot = 0; slot < kSlots; ++slot) {
    if (other.slots_[slot] != nullptr) slots_[slot] = other.slots_[slot];
  }
}

bool OperandSpec::admits(const Script& script, const TargetModel& model, const OpcodeModel& opcode,
                         size_t index) const {
  const ClassId id = opcode.operands[index].classes[0];
  const ClassModel* mc_class = id != kNoClass ? &model.classes[id] : nullptr;
  if (const Node* term = slots_[kKind]; term != nullptr && head(*term) != "any") {
    const bool is_register = head(*term) == "reg" || head(*term) == "source";
    if (is_register != (mc_class != nullptr)) return false;
  }
  if (const Node* term = slots_[kClass]) {
    const Node& pattern = script.arguments_of(1, *term)[0];
    if ((pattern.text == "none") != (mc_class == nullptr)) return false;
    if (mc_class != nullptr && !NamePattern(script, pattern).matches(mc_class->name)) return false;
  }
  const Node* bank = slots_[kBank];
  return bank == nullptr || (mc_class != nullptr && mc_class->bank == script.arguments_of(1, *bank)[0].text);
}

void OperandSpec::apply(const Script& script, const NameList& registers, OpcodeModel& opcode,
                        size_t index) const {
  OperandModel& operand = opcode.operands[index];
  if (const Node* term = slots_[kKind]) apply_kind(script, *term, operand);
  if (const Node* term = slots_[kType]) operand.type = type_named(head(*term)).value_or(ValueType{});
  if (const Node* term = slots_[kNeutral]) apply_neutral(script, registers, *term, operand);
  if (const Node* term = slots_[kOwner])
    operand.owner = operand_named(script, opcode, script.arguments_of(1, *term)[0]);
  if (const Node* term = slots_[kNeg]) operand.neg = modifier_bits(script, opcode, *term);
  if (const Node* term = slots_[kAbs]) operand.abs = modifier_bits(script, opcode, *term);
  if (slots_[kPartOfValue] != nullptr) operand.is_part_of_value = true;
  if (slots_[kUnchecked] != nullptr) operand.is_unchecked = true;
  if (const Node* term = slots_[kHints]) operand.hints |= script.number(script.arguments_of(1, *term)[0]);
}

}  // namespace remir::describe
