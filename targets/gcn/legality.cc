#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "targets/gcn/attributes.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/sources.h"

namespace remir::gcn {
namespace {

bool preserves_unused_bits(const Instr& instr) {
  constexpr int64_t kPreserve = 2;
  const Operand* unused = operand_named(instr, "dst_unused");
  return unused != nullptr && unused->value == kPreserve;
}

bool is_tied(const Operand& operand) { return operand.tied_to >= 0; }

// Where the range is the same on all CPUs, the description has it.
std::optional<std::pair<int64_t, int64_t>> offset_range(const Subtarget& cpu, const OpcodeInfo& opcode) {
  const std::string_view encoding = word_of(opcode, "encoding");
  const bool is_flat = encoding == "flat" || encoding == "global" || encoding == "scratch";
  if (is_flat && !cpu.has_feature("flat-inst-offsets")) return std::pair(0, 0);
  if (encoding == "scratch" && cpu.may_have_feature("negative-scratch-offset-bug"))
    return std::pair(0, least_of(cpu, "global_offset_max"));
  if (encoding == "flat") return std::pair(0, least_of(cpu, "flat_offset_max"));
  if (is_flat) return std::pair(greatest_of(cpu, "global_offset_min"), least_of(cpu, "global_offset_max"));
  if (encoding != "smem") return std::nullopt;
  if (number_of(opcode, "long_offset") != 0) return std::pair(0, std::numeric_limits<uint32_t>::max());
  const int64_t max = least_of(cpu, "smem_offset_max");
  // The sum of both offsets must not be negative.
  const bool is_signed = least_of(cpu, "generation") >= 9 && number_of(opcode, "unsigned_offset") == 0 &&
                         opcode.operand_index("soffset") >= 0;
  return std::pair(is_signed ? -max - 1 : 0, max);
}

std::optional<Illegal> check_image_result(const Subtarget& cpu, const Instr& instr) {
  const Operand* mask = operand_named(instr, "dmask");
  if (mask == nullptr || instr.results == 0 || instr.is(kMayStore)) return std::nullopt;
  const auto is_set = [&](std::string_view name) {
    const Operand* flag = operand_named(instr, name);
    return flag != nullptr && flag->value != 0;
  };
  int64_t dwords = number_of(*instr.info, "channels");
  if (dwords == 0) dwords = std::popcount(static_cast<uint64_t>(mask->value));
  if (is_set("d16") && !cpu.may_have_feature("unpacked-d16-vmem")) dwords = (dwords + 1) / 2;
  if (is_set("tfe") || is_set("lwe")) ++dwords;
  if (32 * dwords <= instr.info->operands[0].type.bits()) return std::nullopt;
  return Illegal{"range", "it returns " + std::to_string(dwords) + " dwords, more than its result holds"};
}

std::optional<Illegal> check_memory_fields(const Subtarget& cpu, const Instr& instr) {
  const Operand* policy = operand_named(instr, "cpol");
  if (policy == nullptr) return std::nullopt;
  constexpr int64_t kDlc = 4;
  if ((policy->value & kDlc) != 0 && least_of(cpu, "generation") < 10)
    return Illegal{"range", "cpol has dlc, which came with gfx10"};
  if (auto illegal = check_image_result(cpu, instr)) return illegal;
  const std::string_view encoding = word_of(*instr.info, "encoding");
  const Operand* added = operand_named(instr, "soffset");
  if (encoding == "smem" && instr.is(kMayStore) && added != nullptr && least_of(cpu, "generation") <= 8 &&
      added->reg.id != cpu.description().find_register("m0"))
    return Illegal{"range", "the soffset of a scalar store must be $m0 on this CPU"};
  const Operand* offset = operand_named(instr, "offset");
  const auto range = offset_range(cpu, *instr.info);
  if (offset == nullptr || !offset->is_imm() || !range) return std::nullopt;
  if (encoding == "scratch" && offset->value < 0 && offset->value % 4 != 0 &&
      cpu.may_have_feature("negative-unaligned-scratch-offset-bug"))
    return Illegal{"range", "a negative offset must be a multiple of 4 on this CPU"};
  if (offset->value >= range->first && offset->value <= range->second) return std::nullopt;
  return Illegal{"range", "offset " + std::to_string(offset->value) + " is outside " +
                              std::to_string(range->first) + ".." + std::to_string(range->second) +
                              " on this CPU"};
}

bool is_dpp_control(const Subtarget& cpu, int64_t control) {
  // Permutations of four lanes; shifts and rotations of a row by 1 to 15; mirrors.
  if (control <= 0xff || control == 0x140 || control == 0x141) return true;
  if (control < 0x130) return control % 16 != 0;
  // Shifts and rotations of the wave, and broadcasts, gave way to shared and exchanged lanes of a row.
  if (control < 0x144) return (control >= 0x142 || control % 4 == 0) && greatest_of(cpu, "generation") < 10;
  return control >= 0x150 && control < 0x170 && least_of(cpu, "generation") >= 10;
}

std::optional<Illegal> check_vector_operands(const Function& function, const Instr& instr) {
  const OpcodeInfo& opcode = *instr.info;
  const Traits traits = traits_of(opcode);
  if (traits.is_sdwa && !function.subtarget().has("has_sdwa_sdst")) {
    const Operand* mask = operand_named(instr, "sdst");
    if (mask != nullptr && mask->reg.id != function.description().find_register("vcc")) {
      return Illegal{"sdwa", "sdst must be $vcc on this CPU"};
    }
  }
  if (traits.is_sdwa && preserves_unused_bits(instr) &&
      !std::ranges::any_of(instr.implicit_operands(), is_tied))
    return Illegal{"sdwa", "the bits that it preserves need an implicit operand that is tied to the result"};
  if (traits.is_dpp && !is_dpp_control(function.subtarget(), operand_named(instr, "dpp_ctrl")->value))
    return Illegal{"range", "this CPU has no such dpp_ctrl"};
  if (!traits.is_vop3) return std::nullopt;
  for (size_t i = opcode.results; i < opcode.operands.size(); ++i) {
    const int8_t owner = opcode.operands[i].owner;
    constexpr int64_t kNegOrAbs = 3;
    if (owner >= 0 && opcode.operands[owner].type.kind == ValueType::kInt &&
        (instr.operands[i].value & kNegOrAbs) != 0) {
      return Illegal{"modifier", std::string(opcode.operands[owner].name.view()) +
                                     " is an integer, and takes no neg or abs"};
    }
  }
  if (traits.scales_a_source) {
    const Operand& scaled = *operand_named(instr, "src0");
    const auto is_scaled = [&](std::string_view name) {
      const Operand& other = *operand_named(instr, name);
      return scaled.same_value(other) || scaled.has(Operand::kUndef) || other.has(Operand::kUndef);
    };
    if (!is_scaled("src1") && !is_scaled("src2")) return Illegal{"same_source", "src0 must be src1 or src2"};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Illegal> Hooks::check_legal(const Function& function, const Instr& instr) const {
  if (!instr.is(kNamedOperands) || instr.is(kGeneric) || instr.explicit_count < instr.info->operands.size())
    return std::nullopt;
  if (auto illegal = check_sources(function, instr)) return illegal;
  return traits_of(*instr.info).is_valu ? check_vector_operands(function, instr)
                                        : check_memory_fields(function.subtarget(), instr);
}

bool Hooks::is_tolerated(const Instr& instr, const Illegal& illegal) const {
  // The wait pass takes the first away. The second is the one DPP8 form that llc selects.
  if (instr.opcode == "S_WAITCNT_lds_direct" || instr.opcode == "V_MOV_B32_dpp8_gfx10") return true;
  const std::string_view field = std::string_view(illegal.reason).substr(0, illegal.reason.find(' '));
  // si-fix-sgpr-copies moves the lane to $m0.
  if (instr.opcode == "V_WRITELANE_B32" && illegal.label == "constant_bus")
    return operand_named(instr, field)->is_virtual();
  // llc's encoder drops the bits that do not fit: those of a negative literal for an unsigned 64-bit source,
  // and those of an intrinsic's immediates, which reach these fields unchecked.
  if (illegal.reason.ends_with("does not fit a 32-bit literal")) {
    const Operand& literal = *operand_named(instr, field);
    return literal.is_imm() && literal.value < 0 && std::in_range<int32_t>(literal.value);
  }
  constexpr std::array<std::string_view, 7> kFields{"cpol",   "dmask", "attr", "attrchan",
                                                    "format", "tgt",   "en"};
  return illegal.label == "range" && std::ranges::count(kFields, field) != 0;
}

bool Hooks::is_pinned(const Function& /*function*/, const Instr& instr) const {
  return instr.info != nullptr && traits_of(*instr.info).is_pinned;
}

bool Hooks::writes_conditionally(const Instr& instr) const {
  if (instr.info == nullptr) return false;
  return traits_of(*instr.info).is_conditional || preserves_unused_bits(instr);
}

}  // namespace remir::gcn
