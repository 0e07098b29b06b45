#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "targets/gcn/attributes.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/sources.h"

namespace remir::gcn {
namespace {

// Null if the opcode has none of that name.
const Operand* operand_named(const Instr& instr, std::string_view name) {
  const int index = instr.info->operand_index(name);
  return index >= 0 && index < instr.explicit_count ? &instr.operands[index] : nullptr;
}

// Where the range is the same on all CPUs, the description has it.
std::optional<std::pair<int64_t, int64_t>> offset_range(const Subtarget& cpu, const OpcodeInfo& opcode) {
  const std::string_view encoding = word_of(opcode, "encoding");
  if (encoding == "flat") return std::pair(0, least_of(cpu, "flat_offset_max"));
  if (encoding == "global" || encoding == "scratch") {
    return std::pair(greatest_of(cpu, "global_offset_min"), least_of(cpu, "global_offset_max"));
  }
  if (encoding != "smem") return std::nullopt;
  if (number_of(opcode, "long_offset") != 0) return std::pair(0, std::numeric_limits<uint32_t>::max());
  const int64_t max = least_of(cpu, "smem_offset_max");
  const bool is_signed = least_of(cpu, "generation") >= 9 && number_of(opcode, "unsigned_offset") == 0;
  return std::pair(is_signed ? -max - 1 : 0, max);
}

std::optional<Illegal> check_memory_fields(const Subtarget& cpu, const Instr& instr) {
  const Operand* policy = operand_named(instr, "cpol");
  if (policy == nullptr) return std::nullopt;
  constexpr int64_t kDlc = 4;
  if ((policy->value & kDlc) != 0 && least_of(cpu, "generation") < 10)
    return Illegal{"range", "cpol has dlc, which came with gfx10"};
  const Operand* offset = operand_named(instr, "offset");
  const auto range = offset_range(cpu, *instr.info);
  if (offset == nullptr || !offset->is_imm() || !range) return std::nullopt;
  if (offset->value >= range->first && offset->value <= range->second) return std::nullopt;
  return Illegal{"range", "offset " + std::to_string(offset->value) + " is outside " +
                              std::to_string(range->first) + ".." + std::to_string(range->second) +
                              " on this CPU"};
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

bool Hooks::is_pinned(const Function& /*function*/, const Instr& instr) const {
  return instr.info != nullptr && traits_of(*instr.info).is_pinned;
}

bool Hooks::writes_conditionally(const Instr& instr) const {
  if (instr.info == nullptr) return false;
  if (traits_of(*instr.info).is_conditional) return true;
  constexpr int64_t kPreserve = 2;
  const Operand* unused = operand_named(instr, "dst_unused");
  return unused != nullptr && unused->value == kPreserve;
}

}  // namespace remir::gcn
