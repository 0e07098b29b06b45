#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "targets/gcn/attributes.h"
#include "targets/gcn/hooks.h"
#include "targets/gcn/registers.h"

namespace remir::gcn {
namespace {

template <class... Arguments>
Illegal fault(Asker asker, std::string_view label, fmt::format_string<Arguments...> reason,
              Arguments... arguments) {
  return {label, asker == Asker::kRewriter ? "" : fmt::format(reason, std::move(arguments)...)};
}

bool preserves_unused_bits(const Instr& instr) {
  constexpr int64_t kPreserve = 2;
  const Operand* unused = operand_named(instr, "dst_unused");
  return unused != nullptr && unused->value == kPreserve;
}

bool is_other_than(const Operand* operand, Name reg) {
  return operand != nullptr && operand->reg.id != description().find_register(reg);
}

std::optional<Illegal> check_image_result(const Subtarget& cpu, const Instr& instr, Asker asker) {
  const Operand* mask = operand_named(instr, "dmask");
  if (mask == nullptr || instr.results == 0 || instr.is(kMayStore)) return std::nullopt;
  const auto is_set = [&](Name name) {
    const Operand* flag = operand_named(instr, name);
    return flag != nullptr && flag->value != 0;
  };
  int64_t dwords = traits_of(instr).channels;
  if (dwords == 0) dwords = std::popcount(static_cast<uint64_t>(mask->value));
  if (is_set("d16") && !cpu.may_have_feature("unpacked-d16-vmem")) dwords = (dwords + 1) / 2;
  if (is_set("tfe") || is_set("lwe")) ++dwords;
  if (32 * dwords <= instr.info->operands[0].type.bits()) return std::nullopt;
  return fault(asker, "range", "it returns {} dwords, more than its result holds", dwords);
}

std::optional<Illegal> check_image(const Function& function, const Instr& instr, Asker asker) {
  const Operand* address =
      function.subtarget().may_have("aligns_tuples") ? operand_named(instr, "vaddr") : nullptr;
  if (address != nullptr && address->is_reg() && !is_even(function, *address))
    return fault(asker, "class", "vaddr must be an even register on this CPU");
  return check_image_result(function.subtarget(), instr, asker);
}

std::optional<Illegal> check_scalar_access(const Subtarget& cpu, const Instr& instr, Asker asker) {
  const Operand* policy = asker == Asker::kEncoder ? operand_named(instr, "cpol") : nullptr;
  if (policy != nullptr && (policy->value & 1) != 0 && !cpu.has("has_smem_glc"))
    return fault(asker, "range", "a scalar load has no glc on this CPU");
  if (!instr.is(kMayStore) || !is_other_than(operand_named(instr, "soffset"), "m0") ||
      !cpu.may_have("smem_store_needs_m0"))
    return std::nullopt;
  return fault(asker, "range", "the soffset of a scalar store must be $m0 on this CPU");
}

std::optional<Illegal> check_modifiers(const Instr& instr, Asker asker) {
  constexpr int64_t kNegOrAbs = 3, kSignExtend = 16;
  const Table<OperandInfo>& infos = instr.info->operands;
  // A source's modifiers stand just before it.
  for (size_t i = instr.info->results; i + 1 < infos.size(); ++i) {
    const int64_t bits = instr.operands[i].value;
    if (bits == 0 || std::cmp_not_equal(infos[i].owner, i + 1)) continue;
    const OperandInfo& source = infos[i + 1];
    // A select changes the sign bit of any type.
    if (source.type.kind == ValueType::kInt && (bits & kNegOrAbs) != 0 &&
        !instr.opcode.starts_with("V_CNDMASK_B16"))
      return fault(asker, "modifier", "{} is an integer, and takes no neg or abs", source.name.view());
    if (source.type.kind == ValueType::kFloat && (bits & kSignExtend) != 0)
      return fault(asker, "modifier", "{} is a float, and takes no sext", source.name.view());
  }
  return std::nullopt;
}

std::optional<Illegal> check_sdwa(const Subtarget& cpu, const Instr& instr, Asker asker) {
  if (is_other_than(operand_named(instr, "sdst"), "vcc") && !cpu.has("has_sdwa_sdst"))
    return fault(asker, "sdwa", "sdst must be $vcc on this CPU");
  const auto is_tied = [](const Operand& operand) { return operand.tied_to >= 0; };
  if (preserves_unused_bits(instr) && std::ranges::none_of(instr.implicit_operands(), is_tied))
    return fault(asker, "sdwa",
                 "the bits that it preserves need an implicit operand that is tied to the result");
  std::optional<Illegal> illegal = check_modifiers(instr, asker);
  // An older LLVM writes sext in the bit of neg.
  if (illegal) illegal->is_tolerated = true;
  return illegal;
}

// What llc writes and MC encodes, but no rule may make.
std::optional<Illegal> left_to_llc(Asker asker, std::string_view label, std::string_view reason) {
  if (asker == Asker::kEncoder) return std::nullopt;
  Illegal illegal = fault(asker, label, "{}", reason);
  illegal.is_tolerated = true;
  return illegal;
}

// The encoder takes the half of a 16-bit register from its name.
bool picks_half_of_half(const Function& function, const Instr& instr) {
  constexpr int64_t kReadsHigh = 4, kWritesHigh = 8;
  const auto is_half = [&](const Operand& operand) {
    return operand.is_reg() && function.bits(operand) == 16;
  };
  const Table<OperandInfo>& infos = instr.info->operands;
  for (size_t i = instr.info->results; i < infos.size(); ++i) {
    if (infos[i].owner < 0) continue;
    const int64_t bits = instr.operands[i].value;
    if (((bits & kReadsHigh) != 0 && is_half(instr.operands[infos[i].owner])) ||
        ((bits & kWritesHigh) != 0 && instr.results != 0 && is_half(instr.operands[0])))
      return true;
  }
  return false;
}

std::optional<Illegal> check_vop3(const Function& function, const Instr& instr, Asker asker) {
  if (picks_half_of_half(function, instr))
    return left_to_llc(asker, "modifier", "a 16-bit register has no high half");
  if (auto illegal = check_modifiers(instr, asker)) return illegal;
  const auto is_scaled = [&](Name name) {
    const Operand &scaled = *operand_named(instr, "src0"), &other = *operand_named(instr, name);
    return scaled.same_value(other) || scaled.has(Operand::kUndef) || other.has(Operand::kUndef);
  };
  if (!traits_of(instr).scales_a_source || is_scaled("src1") || is_scaled("src2")) return std::nullopt;
  return fault(asker, "same_source", "src0 must be src1 or src2");
}

}  // namespace

[[gnu::noinline]] void Hooks::check_fields(const Function& function, const Instr& instr, Asker asker,
                                           std::optional<Illegal>& found) {
  const Subtarget& cpu = function.subtarget();
  const Encoding encoding = traits_of(instr).encoding;
  if (encoding == Encoding::kVop3) found = check_vop3(function, instr, asker);
  if (encoding == Encoding::kSdwa) found = check_sdwa(cpu, instr, asker);
  if (encoding == Encoding::kMimg) found = check_image(function, instr, asker);
  if (encoding == Encoding::kVopd)
    found =
        left_to_llc(asker, "pair",
                    "the registers of a dual instruction must be in certain banks, which only llc sees to");
  if (encoding == Encoding::kSmem) found = check_scalar_access(cpu, instr, asker);
}

bool Hooks::is_pinned(const Function& /*function*/, const Instr& instr) const {
  return traits_of(instr).pinned;
}

bool Hooks::writes_conditionally(const Instr& instr) const {
  const Traits& traits = traits_of(instr);
  return traits.conditional || traits.writes_half ||
         (traits.encoding == Encoding::kSdwa && preserves_unused_bits(instr));
}

}  // namespace remir::gcn
