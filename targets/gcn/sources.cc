// The limits on what an instruction's sources may be together: constants, literals and the constant bus.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "targets/gcn/attributes.h"
#include "targets/gcn/constants.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/registers.h"

namespace remir::gcn {
namespace {

constexpr int64_t kReadsHighHalf = 4;
constexpr int64_t kHighLaneReadsHighHalf = 8;
constexpr int64_t kMixReadsF16 = 8;
constexpr ValueType kF16 = {.kind = ValueType::kFloat, .element_bits = 16};
constexpr ValueType kBf16 = {.kind = ValueType::kBrainFloat, .element_bits = 16};
constexpr ValueType kI16 = {.kind = ValueType::kInt, .element_bits = 16};

const FeatureId kVop3LiteralFeature = description().find_feature("vop3-literal");

bool takes_literal(const Traits& traits, const Subtarget& subtarget) {
  return traits.constants == Constants::kVop3Literal
             ? subtarget.on_all(subtarget.cpus_with(kVop3LiteralFeature))
             : traits.constants != Constants::kInline;
}

// Whether the constant's type alone does not say if it may stand there.
bool has_special_constants(const Traits& traits) {
  return traits.encoding == Encoding::kSdwa || traits.encoding == Encoding::kDpp || traits.mixes_precision ||
         traits.constants == Constants::kSplat || traits.constants == Constants::kNone;
}

bool is_pair_of_dwords(ValueType type) { return type.elements == 2 && type.element_bits == 32; }

bool is_own_literal(const OperandInfo& info) {
  return info.kind == OperandKind::kImmediate && info.type.kind == ValueType::kFloat;
}

// Each step is false if it has set `fault_`.
class SourceCheck {
 public:
  SourceCheck(const Function& function, const Instr& instr, Asker asker, std::optional<Illegal>& fault)
      : function_(function),
        instr_(instr),
        infos_(instr.info->operands.begin()),
        traits_(traits_of(*instr.info)),
        asker_(asker),
        fault_(fault) {}

  // `sources` has a bit for each scalar register, and each constant that may not be inline.
  [[gnu::noinline, gnu::flatten]] bool run(uint64_t sources) {
    // What cannot move to a VGPR takes its place first, so that the blame falls on what can.
    uint64_t movable = 0;
    for (; sources != 0; sources &= sources - 1) {
      const int index = std::countr_zero(sources);
      if (takes_vgpr(index)) {
        movable |= uint64_t{1} << index;
      } else if (!add(index)) {
        return false;
      }
    }
    if (movable != 0) add_implicit_reads();
    for (; movable != 0; movable &= movable - 1) {
      if (!add(std::countr_zero(movable))) return false;
    }
    return true;
  }

 private:
  bool add(int index) { return instr_.operands[index].is_reg() ? add_scalar(index) : add_constant(index); }

  const Subtarget& subtarget() const { return function_.subtarget(); }
  ClassId class_of(int index) const { return infos_[index].classes[subtarget().mode]; }

  bool takes_vgpr(int index) const {
    return class_of(index) != kNoClass && function_.description().classes[class_of(index)].bank != "sgpr";
  }

  [[gnu::noinline]] bool refuse(std::string_view label, int index, std::string_view why) {
    fault_ = {.label = label, .holds_in_any_order = label != "sdwa"};
    if (asker_ != Asker::kRewriter) fault_->reason = fmt::format("{} {}", infos_[index].name.view(), why);
    if (class_of(index) == kNoClass) return false;
    fault_->operand = index;
    fault_->repair_class = takes_vgpr(index)
                               ? class_in_bank("vgpr", function_.description().classes[class_of(index)].bits)
                               : class_of(index);
    return false;
  }

  // What llc writes and MC encodes, but no rule may make.
  bool leave_to_llc(std::string_view label, int index, std::string_view why) {
    if (asker_ == Asker::kEncoder) return true;
    refuse(label, index, why);
    fault_->is_tolerated = true;
    return false;
  }

  bool is_lane_source_of_dpp(int index) const {
    return traits_.encoding == Encoding::kDpp && infos_[index].name == "src1" &&
           !subtarget().has("has_scalar_dpp_source");
  }

  bool reads_high_dword(int index) const {
    return is_pair_of_dwords(infos_[index].type) &&
           (modifiers_of(index) & (kReadsHighHalf | kHighLaneReadsHighHalf)) != 0;
  }

  // A rule means all the bits of the operand by a constant, and the hardware one element.
  bool add_splat(int index) {
    const Operand& operand = instr_.operands[index];
    if (!operand.is_imm()) return refuse("literal", index, "must be a register or a number");
    const bool is_plain = operand.value == 0 && !subtarget().may_have_feature("mfma-inline-literal-bug");
    return is_plain ||
           leave_to_llc("literal", index, "is a constant that stands for each element of a matrix");
  }

  // A source's modifiers stand just before it.
  int64_t modifiers_of(int index) const {
    return index > 0 && std::cmp_equal(infos_[index - 1].owner, index) ? instr_.operands[index - 1].value : 0;
  }

  // The sum of a frame index and a number is one offset in the end.
  bool absorbs_frame_index() const {
    return traits_.adds_to_frame_index &&
           std::ranges::any_of(instr_.operands.subspan(instr_.info->results, 2), &Operand::is_imm);
  }

  bool add_constant(int index) {
    const Operand& operand = instr_.operands[index];
    if (traits_.encoding == Encoding::kSdwa) return refuse("sdwa", index, "must be a register");
    if (is_lane_source_of_dpp(index)) return refuse("dpp", index, "must be a VGPR on this CPU");
    if (traits_.constants == Constants::kSplat) return add_splat(index);
    if (traits_.constants == Constants::kNone && !leave_to_llc("literal", index, "must be a register"))
      return false;
    if (operand.kind == Operand::kFrameIndex && absorbs_frame_index()) return true;
    ValueType type = infos_[index].type;
    if (traits_.mixes_precision) {
      const ValueType narrow = traits_.mixes_bf16 ? kBf16 : kF16;
      type = (modifiers_of(index) & kMixReadsF16) != 0 ? narrow : kI16;
    }
    if (operand.is_imm()) {
      // A 16-bit constant has no high half that all CPUs and LLVM agree on.
      if (type.bits() == 16 && operand.value != 0 && (modifiers_of(index) & kReadsHighHalf) != 0)
        return refuse("literal", index, "is a 16-bit constant, and its high half is read");
      if (operand.value != 0 && reads_high_dword(index) &&
          !leave_to_llc("literal", index, "is a 32-bit constant, and the half above it is read"))
        return false;
      if (!is_own_literal(infos_[index]) && is_inline_constant(operand.value, type, subtarget())) return true;
    }
    if (traits_.mixes_precision || !takes_literal(traits_, subtarget()))
      return refuse("literal", index, "is no inline constant, and there is no room for a literal");
    const bool is_long =
        type.element_bits == 64 && traits_.takes_long_literal && subtarget().has("has_long_literals");
    if (is_long || (operand.is_imm() ? fits_literal(operand.value, type, widening()) : type.bits() == 32))
      return add_literal(index);
    refuse("literal", index, "does not fit a 32-bit literal");
    // llc lets a negative one through, even where it is widened with zeros.
    fault_->is_tolerated = operand.is_imm() && operand.value < 0 && std::in_range<int32_t>(operand.value);
    if (asker_ == Asker::kEncoder && type.kind == ValueType::kInt && type.bits() == 64)
      fault_->reason += traits_.extends_sign ? ", which is sign-extended" : ", which is zero-extended";
    return false;
  }

  Widening widening() const {
    if (asker_ == Asker::kEncoder) return traits_.extends_sign ? Widening::kSign : Widening::kZeros;
    return traits_.constants == Constants::kUnsignedLiteral ? Widening::kZeros : Widening::kEither;
  }

  bool add_literal(int index) {
    if (literal_ < 0) return take_bus(literal_ = index);
    const bool is_shared = instr_.operands[literal_].same_value(instr_.operands[index]) &&
                           infos_[literal_].type.bits() == infos_[index].type.bits();
    return is_shared || refuse("literal", index, "would be a second literal");
  }

  bool add_scalar(int index) {
    const Operand& operand = instr_.operands[index];
    if (traits_.encoding == Encoding::kSdwa && !subtarget().has("has_sdwa_scalar"))
      return refuse("sdwa", index, "must be a VGPR on this CPU");
    if (is_lane_source_of_dpp(index) && takes_vgpr(index))
      return refuse("dpp", index, "must be a VGPR on this CPU");
    if (reads_high_dword(index) && subtarget().may_have("packs_one_sgpr") &&
        !leave_to_llc("modifier", index, "is scalar, so its high half cannot be read on this CPU"))
      return false;
    if (traits_.purpose == Purpose::kWritesAgpr && !subtarget().has_feature("gfx90a-insts"))
      return refuse("class", index, "must be a VGPR on this CPU");
    if (operand.is_physical()) {
      const Text& name = function_.description().registers[operand.reg.id].name;
      if (name == "sgpr_null" || name == "sgpr_null64" || (traits_.m0_is_free && name == "m0")) return true;
    }
    if (is_on_bus(operand.reg, operand.subreg)) return true;
    scalars_ |= uint64_t{1} << index;
    return take_bus(index);
  }

  void add_implicit_reads() {
    for (const PhysRegId reg : instr_.info->implicit_uses) {
      const Text& name = function_.description().registers[reg].name;
      if ((name != "vcc" && name != "m0") || is_on_bus({reg}, 0)) continue;
      implicit_[name == "m0"] = {reg};
      ++bus_uses_;
    }
  }

  bool is_on_bus(Reg reg, SubRegId subreg) const {
    for (uint64_t rest = scalars_; rest != 0; rest &= rest - 1) {
      const Operand& read = instr_.operands[std::countr_zero(rest)];
      if (read.reg == reg && read.subreg == subreg) return true;
    }
    return reg == implicit_[0] || reg == implicit_[1];
  }

  // Every CPU's bus carries one.
  bool take_bus(int index) { return traits_.unit != Unit::kValu || ++bus_uses_ == 1 || check_bus(index); }

  [[gnu::noinline]] bool check_bus(int index) {
    const int64_t limit = traits_.constant_bus_limit != 0 ? traits_.constant_bus_limit
                                                          : least_of(subtarget(), "constant_bus_limit");
    if (bus_uses_ <= limit) return true;
    refuse("constant_bus", index,
           asker_ == Asker::kRewriter
               ? ""
               : fmt::format("would be scalar value {}, and the constant bus carries {}", bus_uses_, limit));
    if (!takes_vgpr(index) && instr_.operands[index].is_reg()) fault_->operand = -1;
    // si-fix-sgpr-copies moves the lane to $m0.
    fault_->is_tolerated = traits_.m0_is_free && instr_.operands[index].is_virtual();
    return false;
  }

  const Function& function_;
  const Instr& instr_;
  const OperandInfo* infos_;
  const Traits& traits_;
  Asker asker_;
  std::optional<Illegal>& fault_;
  int bus_uses_ = 0;
  int literal_ = -1;
  uint64_t scalars_ = 0;         // the operands that are on the bus
  std::array<Reg, 2> implicit_;  // $vcc and $m0, if they are
};

}  // namespace

[[gnu::flatten]] std::optional<Illegal> Hooks::check_legal(const Function& function, const Instr& instr,
                                                           Asker asker) const {
  const OpcodeInfo& opcode = *instr.info;
  const size_t count = opcode.operands.size();
  std::optional<Illegal> fault;
  if (!opcode.is(kNamedOperands) || opcode.is(kGeneric) || instr.explicit_count < count) return fault;
  const Traits& traits = traits_of(opcode);
  const bool inlines_plainly = !has_special_constants(traits);
  const OperandInfo* info = opcode.operands.begin() + opcode.results;
  uint64_t sources = 0, bit = uint64_t{1} << opcode.results;
  int64_t fields = 0;
  for (const Operand& operand : instr.operands.subspan(opcode.results, count - opcode.results)) {
    if (operand.is_reg()) {
      if (traits.unit == Unit::kValu && is_scalar(function, operand.reg)) sources |= bit;
    } else if (info->kind != OperandKind::kSource && !is_own_literal(*info)) {
      fields |= operand.value;
    } else if (info->kind != OperandKind::kSource || !inlines_plainly || !operand.is_imm() ||
               info->type.bits() == 16 || info->type.elements != 1 ||
               !is_inline_constant(operand.value, info->type, function.subtarget())) {
      sources |= bit;
    }
    ++info, bit <<= 1;
  }
  if (sources != 0 && traits.constants != Constants::kAny &&
      !SourceCheck(function, instr, asker, fault).run(sources))
    return fault;
  if (traits.encoding != Encoding::kVop3 || fields != 0 || traits.scales_a_source)
    check_fields(function, instr, asker, fault);
  return fault;
}

std::optional<bool> Hooks::is_inline(const Subtarget& subtarget, int64_t value, ValueType type) const {
  return is_inline_constant(value, type, subtarget);
}

[[gnu::flatten]] bool Hooks::may_take_constant(const Subtarget& subtarget, const OpcodeInfo& opcode,
                                               int index, int64_t value) const {
  if (!opcode.is(kNamedOperands) || opcode.is(kGeneric)) return true;
  const Traits& traits = traits_of(opcode);
  return traits.encoding != Encoding::kSdwa &&
         (has_special_constants(traits) ||
          is_inline_constant(value, opcode.operands[index].type, subtarget) ||
          takes_literal(traits, subtarget));
}

}  // namespace remir::gcn
