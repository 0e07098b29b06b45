#include "engine/safety/to_operand.h"

#include <fmt/core.h>

#include "engine/match/layouts.h"
#include "engine/match/operands.h"

namespace remir {
namespace {

class Converter {
 public:
  Converter(Match& m, const Draft& draft, int index)
      : m_(m), draft_(draft), index_(index), info_(operand_info(draft.instr, index)) {}

  std::optional<Bound> convert(const Value& value) {
    if (const Bound* bound = m_.bound(value)) {
      const bool is_piece = bound->operand.kind == Operand::kSubRegIndex && bound->operand.subreg == 0;
      return is_piece ? piece_index(bound->operand.value) : *bound;
    }
    if (!value.is_defined()) return m_.is_known(value, operand_title(draft_.instr, index_)), std::nullopt;
    if (value.kind() == Value::kWord) return from_word(value.as_word());
    if (value.kind() == Value::kHandle) return fail("legal.operand", "cannot be " + m_.describe(value));
    const std::optional<int64_t> number = from_number(value);
    if (!number) return fail("legal.range", "cannot hold " + m_.describe(value));
    Operand operand = Operand::immediate(*number);
    if (draft_.instr.is(Common::kConstant, Common::kFloatConstant)) {
      operand.kind = draft_.instr.is(Common::kConstant) ? Operand::kTypedInteger : Operand::kTypedFloat;
      operand.bits = width();
      const Value pattern = Value::bits(operand.bits, *number);
      operand.value =
          static_cast<int64_t>(operand.kind == Operand::kTypedInteger ? pattern.as_signed() : pattern.low());
    }
    return Bound{.operand = operand};
  }

 private:
  std::nullopt_t fail(std::string_view label, const std::string& what) {
    m_.refuse(label, [&] { return fmt::format("{} {}", operand_title(draft_.instr, index_), what); });
    return std::nullopt;
  }

  bool is(OperandKind kind) const { return info_ != nullptr && info_->kind == kind; }

  // Of the number that the instruction reads here.
  unsigned width() const {
    if (info_ != nullptr && info_->type.bits() != 0) return std::min(info_->type.bits(), 64U);
    const bool gives_result =
        draft_.instr.is(kMove) || draft_.instr.is(Common::kConstant, Common::kFloatConstant);
    const unsigned result = gives_result ? m_.function.bits(draft_.operands[0]) : 0;
    return result == 0 || result > 64 ? 64 : result;
  }

  std::optional<Bound> subregister(std::optional<SubRegId> found, const std::string& otherwise) {
    if (!found) return fail("legal.operand", otherwise);
    return Bound{.operand = {.kind = Operand::kSubRegIndex, .subreg = *found}};
  }

  std::optional<Bound> piece_index(int64_t piece) {
    const bool follows_register = index_ > 0 && draft_.operands[index_ - 1].is_reg();
    const unsigned bits = follows_register ? m_.function.bits(draft_.operands[index_ - 1]) : 32;
    return subregister(m_.rewriter.description.subreg_at(piece * bits, bits),
                       "names a piece that no register has");
  }

  std::optional<Bound> from_word(std::string_view word) {
    const std::string otherwise = fmt::format("cannot be .{}", word);
    if (!is(OperandKind::kEnum)) return subregister(m_.rewriter.description.find_subreg(word), otherwise);
    for (const EnumValue& named : info_->values) {
      if (named.name == word) return Bound{.operand = Operand::immediate(named.value)};
    }
    return fail("legal.range", otherwise);
  }

  std::optional<int64_t> from_float(const Value& value) const {
    const unsigned elements = info_ == nullptr ? 1 : std::max<unsigned>(info_->type.elements, 1);
    const unsigned bits = width() / elements;
    const Value narrowed =
        float_pattern(value, info_ == nullptr ? ValueType::kFloat : info_->type.kind, bits);
    if (!narrowed.is_defined() || (value.width() != 0 && value.width() != bits)) return std::nullopt;
    uint64_t pattern = narrowed.low();
    for (unsigned element = 1; element < elements; ++element) pattern |= pattern << bits;
    return static_cast<int64_t>(pattern);
  }

  std::optional<int64_t> from_number(const Value& value) const {
    if (value.kind() == Value::kBool) return value.is_true() ? 1 : 0;
    if (value.kind() == Value::kFloat) return from_float(value);
    const unsigned bits = width();
    Int128 number = value.as_signed();
    if (value.kind() == Value::kBits) {
      // LLVM writes a source's pattern with its sign extended; a narrower pattern is zero-extended.
      const bool is_signed = is(OperandKind::kImmediate)
                                 ? info_->min < 0 && value.raw() > static_cast<UInt128>(info_->max)
                                 : value.width() >= bits;
      if (!is_signed) number = static_cast<Int128>(value.raw());
    }
    const unsigned limit = is(OperandKind::kImmediate) ? 64 : bits;
    if (number < -(Int128{1} << (limit - 1)) || number >= Int128{1} << limit) return std::nullopt;
    if (is(OperandKind::kImmediate) && number > info_->max) return std::nullopt;
    return static_cast<int64_t>(number);
  }

  Match& m_;
  const Draft& draft_;
  int index_;
  const OperandInfo* info_;
};

}  // namespace

std::optional<Bound> to_operand(Match& m, const Draft& draft, int index, const Value& value) {
  return Converter(m, draft, index).convert(value);
}

std::string operand_title(const Instr& instr, int index) {
  const OperandInfo* info = operand_info(instr, index);
  if (info == nullptr || info->name.empty()) return fmt::format("operand {} of {}", index, instr.opcode);
  return fmt::format("{} of {}", info->name.view(), instr.opcode);
}

}  // namespace remir
