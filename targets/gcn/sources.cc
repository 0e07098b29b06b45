#include "targets/gcn/sources.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <utility>

#include "targets/gcn/attributes.h"
#include "targets/gcn/constants.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/registers.h"

namespace remir::gcn {
namespace {

constexpr int64_t kReadsHighHalf = 4;
constexpr int64_t kMixReadsF16 = 8;
constexpr ValueType kF16 = {.kind = ValueType::kFloat, .element_bits = 16};
constexpr ValueType kI16 = {.kind = ValueType::kInt, .element_bits = 16};

bool takes_literal(const Traits& traits, const SourceLimits& limits) {
  return traits.constants == Traits::kVop3Literal ? limits.has_vop3_literal
                                                  : traits.constants != Traits::kInline;
}

class SourceCheck {
 public:
  SourceCheck(const Function& function, const Instr& instr)
      : function_(function),
        instr_(instr),
        opcode_(*instr.info),
        description_(function.description()),
        traits_(traits_of(opcode_)),
        limits_(source_limits_of(function.subtarget())),
        mode_(function.subtarget().mode) {}

  std::optional<Illegal> run() {
    if (traits_.constants == Traits::kAny) return std::nullopt;
    if (traits_.is_valu)
      bus_limit_ = traits_.constant_bus_limit != 0 ? traits_.constant_bus_limit : limits_.constant_bus_limit;
    // What cannot move to a VGPR takes its place first, so that the blame falls on what can.
    uint64_t movable = 0;
    for (size_t i = opcode_.results; i < opcode_.operands.size(); ++i) {
      const Operand& operand = instr_.operands[i];
      if (operand.is_reg() ? bus_limit_ == 0 || !is_scalar(function_, operand.reg)
                           : !takes_constant(opcode_.operands[i]))
        continue;
      if (takes_vgpr(i)) {
        movable |= uint64_t{1} << i;
      } else if (auto illegal = add(i)) {
        return illegal;
      }
    }
    if (movable != 0) add_implicit_reads();
    for (; movable != 0; movable &= movable - 1) {
      if (auto illegal = add(std::countr_zero(movable))) return illegal;
    }
    return std::nullopt;
  }

 private:
  std::optional<Illegal> add(size_t index) {
    return instr_.operands[index].is_reg() ? add_scalar(index) : add_constant(index);
  }

  static bool is_own_literal(const OperandInfo& info) {
    return info.kind == OperandKind::kImmediate && info.type.kind == ValueType::kFloat;
  }
  static bool takes_constant(const OperandInfo& info) {
    return info.kind == OperandKind::kSource || is_own_literal(info);
  }

  ClassId class_of(size_t index) const { return opcode_.operands[index].classes[mode_]; }

  bool takes_vgpr(size_t index) const {
    return class_of(index) != kNoClass && description_.classes[class_of(index)].bank != "sgpr";
  }

  Illegal refuse(std::string_view label, size_t index, std::string_view why) const {
    const std::string_view name = opcode_.operands[index].name.view();
    Illegal illegal{.label = label, .reason = std::string(name.size() + 1 + why.size(), ' ')};
    why.copy(&illegal.reason[name.copy(illegal.reason.data(), name.size()) + 1], why.size());
    if (class_of(index) == kNoClass) return illegal;
    illegal.operand = static_cast<int>(index);
    illegal.repair_class = takes_vgpr(index)
                               ? class_in_bank("vgpr", description_.classes[class_of(index)].bits)
                               : class_of(index);
    return illegal;
  }

  int64_t modifiers_of(size_t index) const {
    for (size_t i = 0; i < opcode_.operands.size(); ++i) {
      const OperandInfo& info = opcode_.operands[i];
      if (std::cmp_equal(info.owner, index) && info.name.view().ends_with("_modifiers"))
        return instr_.operands[i].value;
    }
    return 0;
  }

  // A 16-bit constant has no high half that all CPUs and LLVM agree on.
  bool reads_above_16_bits(size_t index) const { return (modifiers_of(index) & kReadsHighHalf) != 0; }

  // The sum of a frame index and a number is one offset in the end.
  bool absorbs_frame_index() const {
    return number_of(opcode_, "adds_to_frame_index") != 0 &&
           std::ranges::any_of(instr_.operands.subspan(opcode_.results, 2), &Operand::is_imm);
  }

  std::optional<Illegal> add_constant(size_t index) {
    const OperandInfo& info = opcode_.operands[index];
    const Operand& operand = instr_.operands[index];
    if (traits_.is_sdwa) return refuse("sdwa", index, "must be a register");

    if (operand.kind == Operand::kFrameIndex && absorbs_frame_index()) return std::nullopt;

    const bool mixes = traits_.mixes_precision;
    ValueType type = info.type;
    if (mixes) type = (modifiers_of(index) & kMixReadsF16) != 0 ? kF16 : kI16;
    if (operand.is_imm()) {
      if (type.bits() == 16 && operand.value != 0 && reads_above_16_bits(index)) {
        return refuse("literal", index, "is a 16-bit constant, and its high half is read");
      }
      if (!is_own_literal(info) && is_inline_constant(operand.value, type, limits_.has_inv2pi)) {
        return std::nullopt;
      }
    }
    if (mixes || !takes_literal(traits_, limits_))
      return refuse("literal", index, "is no inline constant, and there is no room for a literal");
    if (operand.is_imm() ? !fits_literal(operand.value, type, traits_.constants == Traits::kUnsignedLiteral)
                         : type.bits() != 32) {
      return refuse("literal", index, "does not fit a 32-bit literal");
    }
    return add_literal(index);
  }

  std::optional<Illegal> add_literal(size_t index) {
    if (literal_ < 0) {
      literal_ = static_cast<int>(index);
      return take_bus(index);
    }
    const ValueType first = opcode_.operands[literal_].type;
    const bool is_shared = instr_.operands[literal_].same_value(instr_.operands[index]) &&
                           first.bits() == opcode_.operands[index].type.bits();
    if (is_shared) return std::nullopt;
    return refuse("literal", index, "would be a second literal");
  }

  std::optional<Illegal> add_scalar(size_t index) {
    const Operand& operand = instr_.operands[index];
    if (traits_.is_sdwa && !limits_.has_sdwa_scalar)
      return refuse("sdwa", index, "must be a VGPR on this CPU");
    if (operand.is_physical()) {
      const std::string_view name = description_.registers[operand.reg.id].name.view();
      if (name.starts_with("sgpr_null") || (name == "m0" && number_of(opcode_, "m0_is_free") != 0))
        return std::nullopt;
    }
    return is_new_scalar(operand) ? take_bus(index) : std::nullopt;
  }

  void add_implicit_reads() {
    if (bus_limit_ == 0) return;
    for (const PhysRegId reg : opcode_.implicit_uses[mode_]) {
      const Text& name = description_.registers[reg].name;
      if ((name == "vcc" || name == "m0") && is_new_scalar(Operand::use({reg}))) ++bus_uses_;
    }
  }

  bool is_new_scalar(const Operand& operand) {
    const auto read = std::pair(operand.reg, operand.subreg);
    if (std::count(scalars_.begin(), scalars_.begin() + scalar_count_, read) != 0) return false;
    if (scalar_count_ < scalars_.size()) scalars_[scalar_count_++] = read;
    return true;
  }

  std::optional<Illegal> take_bus(size_t index) {
    if (bus_limit_ == 0 || ++bus_uses_ <= bus_limit_) return std::nullopt;
    Illegal illegal = refuse("constant_bus", index,
                             "would be scalar value " + std::to_string(bus_uses_) +
                                 ", and the constant bus carries " + std::to_string(bus_limit_));
    if (!takes_vgpr(index) && instr_.operands[index].is_reg()) illegal.operand = -1;
    return illegal;
  }

  const Function& function_;
  const Instr& instr_;
  const OpcodeInfo& opcode_;
  const Description& description_;
  Traits traits_;
  SourceLimits limits_;
  uint8_t mode_;
  int64_t bus_limit_ = 0;  // 0 if it does not use the constant bus
  int64_t bus_uses_ = 0;
  int literal_ = -1;
  std::array<std::pair<Reg, SubRegId>, 4> scalars_;
  size_t scalar_count_ = 0;
};

}  // namespace

std::optional<Illegal> check_sources(const Function& function, const Instr& instr) {
  return SourceCheck(function, instr).run();
}

bool Hooks::may_take_constant(const Subtarget& subtarget, const OpcodeInfo& opcode, int index,
                              int64_t value) const {
  if (!opcode.is(kNamedOperands) || opcode.is(kGeneric)) return true;
  const Traits traits = traits_of(opcode);
  if (traits.is_sdwa) return false;
  const SourceLimits limits = source_limits_of(subtarget);
  return traits.mixes_precision || takes_literal(traits, limits) ||
         is_inline_constant(value, opcode.operands[index].type, limits.has_inv2pi);
}

}  // namespace remir::gcn
