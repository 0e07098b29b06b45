#include "engine/match/layouts.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/expr/lasting.h"
#include "engine/expr/ops.h"

namespace remir {

int commuted_index(const OpcodeInfo& opcode, int index) {
  const auto [first, second] = opcode.commutes;
  if (index == first || index == second) return first + second - index;
  if (index >= static_cast<int>(opcode.operands.size())) return index;
  const int8_t owner = opcode.operands[index].owner;
  if (owner != first && owner != second) return index;
  const auto owned_by = [&](int source, int end) {
    return std::count_if(opcode.operands.begin(), opcode.operands.begin() + end,
                         [&](const OperandInfo& info) { return info.owner == source; });
  };
  for (int other = 0; other < static_cast<int>(opcode.operands.size()); ++other) {
    const int partner = first + second - owner;
    if (opcode.operands[other].owner == partner && owned_by(partner, other) == owned_by(owner, index))
      return other;
  }
  return -1;
}

int carried_index(const OperandInfo* operand, bool is_sole_result, const OpcodeInfo& to) {
  const int by_name = operand == nullptr || operand->name.empty() ? -1 : to.operand_index(operand->name);
  return by_name < 0 && is_sole_result && to.results == 1 ? 0 : by_name;
}

int64_t sign_bits(const OpcodeInfo& opcode, int index) {
  const OperandInfo& source = opcode.operands[opcode.operands[index].owner];
  return (source.neg.operand == index ? source.neg.mask : 0) |
         (source.abs.operand == index ? source.abs.mask : 0);
}

Value float_pattern(const Value& number, ValueType::Kind kind, unsigned width) {
  if (kind != ValueType::kBrainFloat) return ops::to_float(number, Value::integer(width));
  const uint64_t single = ops::to_float(number, Value::integer(32)).low();
  return Value::bits(16, (single + 0x7fff + (single >> 16 & 1)) >> 16);
}

Name type_name(ValueType type) {
  if (type.kind == ValueType::kLaneMask) return "lane_mask";
  if (type.bits() == 0) return "none";
  static constexpr Name kUsual[3][3] = {{"b16", "i16", "f16"}, {"b32", "i32", "f32"}, {"b64", "i64", "f64"}};
  if (type.kind == ValueType::kBrainFloat) return type.elements == 1 ? Name("bf16") : Name("v2bf16");
  if (type.elements == 1 && type.bits() % 16 == 0 && type.bits() <= 64 && type.bits() != 48)
    return kUsual[type.bits() / 32][type.kind];
  return lasting(fmt::format("{}{}{}", type.elements > 1 ? fmt::format("v{}", type.elements) : "",
                             "bif"[type.kind], type.element_bits));
}

const SubRegInfo* subreg_named(const Description& description, Name name) {
  const std::optional<SubRegId> index = description.find_subreg(name);
  return index ? &description.subregs[*index] : nullptr;
}

std::optional<PhysRegId> register_named(const Description& description, const Value& name) {
  const Name bare = name.as_name().text.starts_with('$') ? Name(name.as_word().substr(1)) : name.as_name();
  return bare == "noreg" ? 0 : description.find_register(bare);
}

}  // namespace remir
