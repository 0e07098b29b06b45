// What an access may touch.
#include <algorithm>

#include "targets/gcn/attributes.h"
#include "targets/gcn/hooks.h"

namespace remir::gcn {
namespace {

enum Memories : uint32_t { kGlobal = 1, kLocal = 2, kPrivate = 4, kRegion = 8, kAnyMemory = UINT32_MAX };

// [AMDGPU::addrspacesMayAlias]
uint32_t memories_in(uint32_t address_space) {
  constexpr uint32_t kLastGlobalSpace = 9;
  switch (address_space) {
    case 0: return kAnyMemory;
    case 2: return kRegion;
    case 3: return kLocal;
    case 5: return kPrivate;
    default: return address_space <= kLastGlobalSpace ? kGlobal : kAnyMemory;
  }
}

bool is_named_like(const Instr& instr, std::string_view part) {
  return instr.opcode.find(part) != std::string_view::npos;
}

uint32_t memories_of(const Instr& access) {
  // Some go from one memory to another.
  if (is_named_like(access, "LDS") || is_named_like(access, "ASYNC")) return kAnyMemory;
  uint32_t named = access.memory.empty() ? kAnyMemory : 0;
  for (const MemOperand& memory : access.memory) named |= memories_in(memory.address_space);
  const Operand* gds = operand_named(access, "gds");
  switch (traits_of(access).encoding) {
    case Encoding::kDs: return gds == nullptr ? kLocal | kRegion : gds->value != 0 ? kRegion : kLocal;
    case Encoding::kScratch: return kPrivate;
    case Encoding::kGlobal: return kGlobal;
    case Encoding::kSmem:
    case Encoding::kMimg:
    case Encoding::kMubuf:
    case Encoding::kMtbuf:
      return (named & (kGlobal | kPrivate)) != 0 ? named & (kGlobal | kPrivate) : kAnyMemory;
    default: return named;
  }
}

// No access is larger than the registers that it fills or empties, unless a format says how large it is.
int64_t most_bytes(const Function& function, const Instr& access) {
  if (std::ranges::any_of(std::array{"FORMAT", "LDS", "BVH", "BLOCK", "ADDTID", "_TR", "ASYNC"},
                          [&](std::string_view part) { return is_named_like(access, part); }))
    return 0;
  int64_t bytes = 0;
  for (const Name name : {Name("vdst"), Name("vdata"), Name("data0")}) {
    const Operand* data = operand_named(access, name);
    if (data != nullptr && data->is_reg()) bytes = std::max<int64_t>(bytes, function.bits(*data) / 8);
  }
  // The memory operand knows of a narrower one.
  return access.memory.size() == 1 && access.memory[0].bits != 0 && bytes == 4
             ? std::min<int64_t>(bytes, static_cast<int64_t>(access.memory[0].bits + 7) / 8)
             : bytes;
}

// From the lower of its two places to the end of the higher.
void span_pair(const Instr& access, Footprint& footprint) {
  constexpr int64_t kLongStride = 64;
  const int64_t size = is_named_like(access, "_B64") ? 8 : 4;
  const int64_t step = is_named_like(access, "ST64") ? size * kLongStride : size;
  const auto [low, high] =
      std::minmax(operand_named(access, "offset0")->value, operand_named(access, "offset1")->value);
  footprint.offset = low * step;
  footprint.bytes = (high - low) * step + size;
}

}  // namespace

Footprint Hooks::footprint(const Function& function, const Instr& access) const {
  if (access.info == nullptr) return {};
  const Encoding encoding = traits_of(access).encoding;
  Footprint footprint{.memories = memories_of(access), .form = static_cast<uint32_t>(encoding)};
  const auto operand = [&](Name name) { return operand_named(access, name); };
  if (encoding == Encoding::kDs && operand("addr") != nullptr) {
    footprint.bases = {operand("addr"), operand("gds")};
  } else if (encoding == Encoding::kFlat || encoding == Encoding::kGlobal || encoding == Encoding::kScratch) {
    footprint.bases = {operand("vaddr"), operand("saddr"), operand("cpol")};
  } else if (encoding == Encoding::kMubuf) {
    footprint.bases = {operand("vaddr"), operand("srsrc"), operand("soffset"), operand("cpol")};
    for (const std::string_view form : {"IDXEN", "BOTHEN"})
      footprint.form = 2 * footprint.form + (is_named_like(access, form) ? 1 : 0);
    footprint.form <<= 8;
  } else {
    return footprint;
  }
  if (operand("offset0") != nullptr && operand("offset1") != nullptr) {
    span_pair(access, footprint);
  } else if (const Operand* offset = operand("offset"); offset != nullptr && offset->is_imm()) {
    footprint.offset = offset->value;
    footprint.bytes = most_bytes(function, access);
  }
  return footprint;
}

bool Hooks::runs_per_lane(const Instr& instr) const { return traits_of(instr).unit != Unit::kSalu; }

// The global data share also counts and orders [SIInstrInfo::hasUnwantedEffectsWhenEXECEmpty].
bool Hooks::rests_without_lanes(const Instr& access) const {
  const Unit unit = traits_of(access).unit;
  return unit == Unit::kVmem || (unit == Unit::kLds && memories_of(access) == kLocal);
}

}  // namespace remir::gcn
