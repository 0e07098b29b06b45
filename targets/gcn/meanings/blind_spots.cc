#include "targets/gcn/meanings/blind_spots.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

using Instrs = std::span<const Instr* const>;

constexpr uint32_t kFlatAddressSpace = 0;

template <class Trait>
bool loses(Instrs gone, Instrs made, Trait Traits::* trait, Trait value) {
  const auto is_one = [&](const Instr* instr) { return traits_by_name(*instr).*trait == value; };
  return std::ranges::count_if(gone, is_one) > std::ranges::count_if(made, is_one);
}

// In an atomic, one of the cache bits asks for the old value instead. Empty if none has such an operand.
std::optional<int64_t> cache_bits(Instrs instrs) {
  std::optional<int64_t> bits;
  for (const Instr* instr : instrs) {
    const int index = instr->info == nullptr ? -1 : instr->info->operand_index("cpol");
    if (index < 0 || (instr->is(kMayLoad) && instr->is(kMayStore))) continue;
    const int swizzle = instr->info->operand_index("swz");
    bits = bits.value_or(0) | instr->operands[index].value |
           (swizzle < 0 ? 0 : instr->operands[swizzle].value << 32);
  }
  return bits;
}

bool may_be_any_pointer(const Instr& instr) {
  return !instr.memory.empty() && instr.memory[0].address_space == kFlatAddressSpace;
}

uint64_t alignment_needed(const Instr& instr) { return traits_by_name(instr).alignment; }

// One that only takes the place of an access as wide and as little aligned is no worse.
bool is_newly_misaligned(const Instr& instr, Instrs gone) {
  if (instr.memory.empty() || instr.memory[0].alignment >= alignment_needed(instr)) return false;
  return std::ranges::none_of(gone, [&](const Instr* old) {
    return old->memory.size() == instr.memory.size() &&
           old->memory[0].alignment <= instr.memory[0].alignment &&
           (old->is(kGeneric) ? old->memory[0].bits >= instr.memory[0].bits
                              : alignment_needed(*old) >= alignment_needed(instr));
  });
}

bool has_relocation(const Function& function, const Instr* instr, std::string_view half) {
  return instr != nullptr && std::ranges::any_of(instr->operands, [&](const Operand& operand) {
           return operand.is_symbol() && function.text(operand.target_flags).ends_with(half);
         });
}

const Instr* next_in_code(const Instr* instr) {
  do {
    instr = instr->next;
  } while (instr != nullptr && instr->is_debug);
  return instr;
}

}  // namespace

std::optional<std::string_view> find_hidden_difference(const Replacement& replacement) {
  const auto& [gone, made] = replacement;
  if (const auto bits = cache_bits(made); bits && (cache_bits(gone).value_or(0) & ~*bits) != 0)
    return "an access loses a cache bit or its swizzle, which are not modelled";
  if (loses(gone, made, &Traits::timing_class, TimingClass::kInvalidate) ||
      loses(gone, made, &Traits::timing_class, TimingClass::kCountedInvalidate) ||
      loses(gone, made, &Traits::timing_class, TimingClass::kUncountedCacheControl) ||
      loses(gone, made, &Traits::timing_class, TimingClass::kWriteBack))
    return "a cache invalidation is gone, and caches are not modelled";
  if (made.empty() && loses(gone, made, &Traits::purpose, Purpose::kFence))
    return "a fence is gone, and other waves are not modelled";
  const auto is_flat = [](const Instr* instr) {
    return traits_by_name(*instr).encoding == Encoding::kFlat && may_be_any_pointer(*instr);
  };
  const auto is_global = [](const Instr* instr) {
    const Traits& traits = traits_by_name(*instr);
    return (traits.encoding == Encoding::kGlobal || traits.encoding == Encoding::kMubuf ||
            traits.loads_through == LoadsThrough::kPointer) &&
           may_be_any_pointer(*instr);
  };
  if (std::ranges::count_if(gone, is_flat) > std::ranges::count_if(made, is_flat) &&
      std::ranges::any_of(made, is_global))
    return "a flat access becomes a global one, and flat addresses of other memory are not modelled";
  if (std::ranges::any_of(made,
                          [&](const Instr* instr) { return is_newly_misaligned(*instr, replacement.gone); }))
    return "a new access may be misaligned, which is not modelled";
  return std::nullopt;
}

std::optional<std::string_view> find_seeming_difference(const Replacement& replacement) {
  const auto& [gone, made] = replacement;
  if (loses(gone, made, &Traits::purpose, Purpose::kReadsState))
    return "a reading of a hardware register or of the size of LDS is replaced, and its value is not known";
  return std::nullopt;
}

bool has_its_sums_behind(const Function& function, const Instr& get_pc) {
  // llc counts what else it puts into their bundle.
  if (get_pc.in_bundle && function.subtarget().has_feature("gfx11-insts")) return true;
  size_t distance = 1;
  for (const Instr* instr = next_in_code(&get_pc); instr != nullptr;
       instr = next_in_code(instr), ++distance) {
    const Purpose purpose = traits_by_name(*instr).purpose;
    if (purpose == Purpose::kReadsPc || purpose == Purpose::kWholePcAddress) break;
    if (has_relocation(function, instr, "rel32-lo") && distance != 1) return false;
    if (has_relocation(function, instr, "rel32-hi")) return distance == 2;
  }
  return true;
}

}  // namespace remir::gcn
