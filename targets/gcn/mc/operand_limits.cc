#include "targets/gcn/mc/operand_limits.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCFixup.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "targets/gcn/mc/llvm_amdgpu.h"

namespace remir::gcn {
namespace {

// MC's types of operand. Those from kInt32 on may be a literal, and those from kInlineInt16 on may not.
enum OperandType : uint8_t {
  kInt32 = 13,
  kInt64 = 14,
  kFloat64 = 17,
  kFloat16 = 19,
  kPackedFloat16 = 21,
  kPackedInt16 = 23,
  kInlineInt16 = 27,
  kInlineInt64 = 29,
  kInlineFloat16 = 31,
  kInlineFloat64 = 33,
  kInlinePackedInt16 = 34,
  kInlinePackedFloat16 = 36,
  kLiteral32 = 38,
  kLiteral16 = 39,
};

// Bits of MCInstrDesc::TSFlags.
enum Format : uint32_t {
  kSopk = 1U << 5,
  kSopp = 1U << 6,
  kVop3 = 1U << 10,
  kSdwa = 1U << 14,
  kSmem = 1U << 19,
  kExport = 1U << 23,
  kFlat = 1U << 24,
};

struct Range {
  int64_t min, max;

  static Range of_unsigned(int bits) { return {0, (int64_t{1} << bits) - 1}; }
  static Range of_signed(int bits) { return {-(int64_t{1} << (bits - 1)), (int64_t{1} << (bits - 1)) - 1}; }
  static Range of_either(int bits) { return {of_signed(bits).min, of_unsigned(bits).max}; }
  bool holds(int64_t value) const { return value >= min && value <= max; }
};

bool is_inline(uint8_t type, int64_t value, int generation) {
  namespace amdgpu = llvm::AMDGPU;
  const bool has_inverse_2pi = generation >= 8;
  switch (type) {
    case kInt64:
    case kFloat64:
    case kInlineInt64:
    case kInlineFloat64: return amdgpu::isInlinableLiteral64(value, has_inverse_2pi);
    case kFloat16:
    case kInlineFloat16: return amdgpu::isInlinableLiteralFP16(static_cast<int16_t>(value), has_inverse_2pi);
    case kPackedFloat16:
    case kInlinePackedFloat16: return amdgpu::isInlinableLiteralV2F16(value);
    case kPackedInt16:
    case kInlinePackedInt16: return amdgpu::isInlinableLiteralV2I16(value);
    case kLiteral32:
    case kLiteral16: return false;
    default: return amdgpu::isInlinableLiteral32(static_cast<int32_t>(value), has_inverse_2pi);
  }
}

// For a register that is no tuple.
bool generation_has(int generation, std::string_view name) {
  const auto number_after = [&](std::string_view prefix) {
    int number = -1;
    if (name.starts_with(prefix))
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    return number;
  };
  if (const int number = number_after("vgpr"); number >= 0) return number < 256;
  if (const int number = number_after("sgpr"); number >= 0)
    return number < (generation == 10 ? 106 : generation >= 8 ? 102 : 104);
  if (const int number = number_after("ttmp"); number >= 0) return number < (generation >= 9 ? 16 : 12);
  if (name.starts_with("sgpr_null")) return generation == 10;
  if (name.starts_with("flat_scr")) return generation >= 7 && generation <= 9;
  if (name.starts_with("xnack_mask")) return generation == 8 || generation == 9;
  if (name.starts_with("tba") || name.starts_with("tma")) return generation <= 8;
  if (name.starts_with("src_shared") || name.starts_with("src_private") || name.starts_with("src_pops"))
    return generation >= 9;
  if (name.starts_with("src_flat")) return false;
  return !name.starts_with("agpr") && !name.ends_with("_reg");
}

// The range of a field that its width alone does not give.
std::optional<Range> special_range(uint64_t format, std::string_view opcode, std::string_view operand,
                                   int generation) {
  if ((format & kFlat) != 0 && operand == "offset") {
    if (generation <= 8) return Range{0, 0};
    const int bits = generation == 9 ? 13 : 12;
    return opcode.starts_with("FLAT_") ? Range::of_unsigned(bits - 1) : Range::of_signed(bits);
  }
  if ((format & kSmem) != 0 && operand == "offset" && generation >= 8)
    return generation == 8 || opcode.starts_with("S_BUFFER_") ? Range::of_unsigned(20) : Range::of_signed(21);
  if ((format & kSopk) != 0 && opcode.ends_with("_I32")) return Range::of_signed(16);
  if ((format & kSopk) != 0 && opcode.ends_with("_U32")) return Range::of_unsigned(16);
  return std::nullopt;
}

// The bits of an operand that say something to the compiler only, or that the opcode implies.
uint32_t unencoded_bits(std::string_view opcode, std::string_view operand) {
  constexpr uint32_t kGlc = 1;
  constexpr uint32_t kSwizzled = 8;
  constexpr uint32_t kVolatile = 1U << 31;
  if (operand == "cpol")
    return kSwizzled | kVolatile | (opcode.find("_RTN") != std::string_view::npos ? kGlc : 0);
  if (operand == "swz") return 1;
  // The sources' modifiers hold these again, and are what is encoded.
  return operand == "op_sel" || operand == "op_sel_hi" || operand == "neg_lo" || operand == "neg_hi" ? 15 : 0;
}

}  // namespace

struct OperandLimits::Place {
  const llvm::MCInst& inst;
  const llvm::MCInstrDesc& desc;
  const OpcodeInfo& opcode;
  unsigned index;

  const llvm::MCOperand& operand() const { return inst.getOperand(index); }
  const llvm::MCOperandInfo& mc_info() const { return desc.operands()[index]; }
  bool is(uint64_t format) const { return (desc.TSFlags & format) != 0; }
  const OperandInfo* info() const {
    return index < opcode.operands.size() ? &opcode.operands[index] : nullptr;
  }
  std::string_view name() const { return info() != nullptr ? info()->name.view() : std::string_view(); }
  std::string title() const {
    return name().empty() ? fmt::format("operand {}", index) : std::string(name());
  }
};

OperandLimits::OperandLimits(const Cpu& cpu, const Description& description)
    : cpu_(cpu),
      description_(description),
      register_mode_(cpu.subtarget.getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo)),
      registers_(description.registers.size()) {}

std::optional<std::string> OperandLimits::check(const llvm::MCInst& inst, const OpcodeInfo& opcode) {
  const llvm::MCInstrDesc& desc = cpu_.machine.instrs().get(inst.getOpcode());
  std::optional<uint64_t> literal;
  // Kinds come first: MC cannot be asked about a field while another operand is of the wrong kind.
  llvm::SmallVector<unsigned, 16> fields;
  for (unsigned index = 0; index < desc.getNumOperands(); ++index) {
    const Place place{inst, desc, opcode, index};
    const uint8_t type = place.mc_info().OperandType;
    std::optional<std::string> fault;
    if (place.operand().isReg()) {
      fault = check_register(place);
    } else if (type >= kInt32 && type <= kLiteral16) {
      fault = check_source(place, literal);
    } else if (place.mc_info().RegClass >= 0) {
      fault = fmt::format("{} must be a register", place.title());
    } else if (place.operand().isExpr() && type != llvm::MCOI::OPERAND_PCREL) {
      fault = fmt::format("{} must be a number", place.title());
    } else if (place.operand().isImm() && place.operand().getImm() != 0) {
      fields.push_back(index);
    }
    if (fault) return fault;
  }
  for (const unsigned index : fields)
    if (auto fault = check_field({inst, desc, opcode, index})) return fault;
  return std::nullopt;
}

bool OperandLimits::has_register(PhysRegId reg) {
  std::optional<bool>& known = registers_[reg];
  if (!known) {
    const auto exists = [&](PhysRegId part) {
      return generation_has(cpu_.generation, description_.registers[part].name.view());
    };
    const auto& parts = description_.registers[reg].parts;
    known = exists(reg) && std::all_of(parts.begin(), parts.end(),
                                       [&](const SubRegister& part) { return exists(part.reg); });
  }
  return *known;
}

std::optional<std::string> OperandLimits::check_register(const Place& place) {
  const PhysRegId reg = place.operand().getReg().id();
  const int class_id = cpu_.machine.instrs().getOpRegClassID(place.mc_info(), register_mode_);
  if (class_id < 0) return fmt::format("{} cannot be a register", place.title());
  if (reg == 0)
    return place.is(kExport) ? std::nullopt
                             : std::optional(fmt::format("{} cannot be $noreg", place.title()));
  const std::string_view name = description_.registers[reg].name.view();
  const llvm::MCRegisterClass& reg_class = cpu_.machine.registers().getRegClass(class_id);
  if (!reg_class.contains(reg)) {
    return fmt::format("{} must be in {}, and ${} is not", place.title(),
                       llvm::StringRef(cpu_.machine.registers().getRegClassName(&reg_class)).lower(), name);
  }
  if (!has_register(reg)) return fmt::format("{} has no ${}", cpu_.name, name);
  if (place.is(kSdwa) && cpu_.generation == 8 && !name.starts_with("vgpr") &&
      (place.index != 0 || name != "vcc"))
    return fmt::format("{} cannot be ${} in SDWA on {}", place.title(), name, cpu_.name);
  const int tied = place.desc.getOperandConstraint(place.index, llvm::MCOI::TIED_TO);
  if (tied >= 0 && place.inst.getOperand(tied).getReg() != reg)
    return fmt::format("{} must be the same register as the result", place.title());
  return std::nullopt;
}

std::optional<std::string> OperandLimits::check_source(const Place& place,
                                                       std::optional<uint64_t>& literal) const {
  const uint8_t type = place.mc_info().OperandType;
  if (place.is(kSdwa) && cpu_.generation == 8)
    return fmt::format("{} must be a VGPR in SDWA on {}", place.title(), cpu_.name);
  // No 32 bits equal this stand-in for a symbol.
  uint64_t bits = uint64_t{place.index + 1} << 32;
  if (place.operand().isImm()) {
    const int64_t value = place.operand().getImm();
    const bool is_wide = type == kInt64 || type == kFloat64 || type == kInlineInt64 || type == kInlineFloat64;
    const bool fits =
        type == kFloat64 ? static_cast<uint32_t>(value) == 0 : Range::of_either(32).holds(value);
    if ((is_wide || fits) && is_inline(type, value, cpu_.generation)) return std::nullopt;
    if (!fits) return fmt::format("{} is {}, which a 32-bit literal cannot hold", place.title(), value);
    // The hardware widens a literal by the operand's sign, which only the opcode's name tells.
    const bool is_signed = place.opcode.name.view().find("_I64") != std::string_view::npos;
    const int64_t widened =
        is_signed ? int64_t{static_cast<int32_t>(value)} : int64_t{static_cast<uint32_t>(value)};
    if (type == kInt64 && widened != value) {
      return fmt::format("{} is {}, but its 32-bit literal is {}-extended to {}", place.title(), value,
                         is_signed ? "sign" : "zero", widened);
    }
    bits = static_cast<uint32_t>(type == kFloat64 ? value >> 32 : value);
  }
  const bool takes_literal =
      (type < kInlineInt16 || type >= kLiteral32) && (!place.is(kVop3) || cpu_.generation == 10);
  if (!takes_literal) return fmt::format("{} cannot be a literal on {}", place.title(), cpu_.name);
  if (literal.value_or(bits) != bits) return "it has two literals, and there is room for one";
  literal = bits;
  return std::nullopt;
}

uint32_t OperandLimits::encoded_bits(const Place& place, uint32_t wanted) {
  FieldBits& field = fields_[(uint64_t{place.inst.getOpcode()} << 8) | place.index];
  if ((wanted & ~field.tried) == 0) return field.encoded & wanted;
  llvm::MCInst trial = place.inst;
  const auto bytes_with = [&](int64_t value) {
    trial.getOperand(place.index).setImm(value);
    llvm::SmallString<32> bytes;
    llvm::SmallVector<llvm::MCFixup> fixups;
    cpu_.machine.emitter().encodeInstruction(trial, bytes, fixups, cpu_.subtarget);
    return bytes;
  };
  const auto plain = bytes_with(0);
  for (uint32_t rest = wanted & ~field.tried; rest != 0; rest &= rest - 1) {
    const uint32_t bit = 1U << std::countr_zero(rest);
    if (bytes_with(bit) != plain) field.encoded |= bit;
  }
  field.tried |= wanted;
  return field.encoded & wanted;
}

std::optional<std::string> OperandLimits::check_field(const Place& place) {
  const int64_t value = place.operand().getImm();
  const std::string_view opcode = place.opcode.name.view();
  std::optional<Range> range = special_range(place.desc.TSFlags, opcode, place.name(), cpu_.generation);
  if (!range) {
    const auto bits = static_cast<uint32_t>(value) & ~unencoded_bits(opcode, place.name());
    const bool is_unsigned = value > 0 || place.name() == "cpol";
    if (is_unsigned && Range::of_either(32).holds(value) && encoded_bits(place, bits) == bits) {
      const OperandInfo* info = place.info();
      if (info == nullptr || info->kind != OperandKind::kEnum) return std::nullopt;
      if (std::any_of(info->values.begin(), info->values.end(),
                      [&](const EnumValue& known) { return known.value == value; }))
        return std::nullopt;
      return fmt::format("{} has no value {}", place.title(), value);
    }
    const uint32_t all = encoded_bits(place, ~0U);
    if (all == 0) return fmt::format("{} must be 0: it has no such field on {}", place.title(), cpu_.name);
    if ((all & (all + 1)) != 0 || place.name() == "cpol" || place.name().ends_with("_modifiers"))
      return fmt::format("{} is {}, but {} encodes only the bits {:#x} of it", place.title(), value,
                         cpu_.name, all);
    // MIR writes a set flag as -1, and sign-extends the raw fields of the scalar formats.
    const int width = std::popcount(all);
    range = width == 1 || place.is(kSopk | kSopp) ? Range::of_either(width) : Range::of_unsigned(width);
  }
  if (range->holds(value)) return std::nullopt;
  return fmt::format("{} is {}, outside {} to {} on {}", place.title(), value, range->min, range->max,
                     cpu_.name);
}

}  // namespace remir::gcn
