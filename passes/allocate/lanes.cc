#include "passes/allocate/lanes.h"

#include <algorithm>

namespace remir::allocate {
namespace {

constexpr uint32_t kLaneBits = 32;

}  // namespace

Lanes::Lanes(const Function& function) : description_(function.description()) {
  first_variable_.reserve(function.register_count() + 1);
  first_variable_.push_back(description_.unit_count);
  std::vector<uint32_t> by_class(description_.classes.size());
  for (uint32_t index = 0; index < function.register_count(); ++index) {
    const ClassId id = function.kind(Reg::of_virtual(index)).reg_class;
    const bool has_members = id != kNoClass && !description_.classes[id].members.empty();
    if (has_members && by_class[id] == 0)
      by_class[id] = count_of_physical(description_.classes[id].members[0]);
    first_variable_.push_back(first_variable_.back() + (has_members ? by_class[id] : 1));
  }
}

Reg Lanes::owner(uint32_t variable) const {
  return Reg::of_virtual(std::ranges::upper_bound(first_variable_, variable) - first_variable_.begin() - 1);
}

LaneSpan Lanes::span(const Operand& virtual_operand) const {
  const uint32_t all = count(virtual_operand.reg);
  if (virtual_operand.subreg == 0) return {0, all};
  const SubRegInfo& part = description_.subregs[virtual_operand.subreg];
  const uint32_t end = (part.offset + part.bits + kLaneBits - 1) / kLaneBits;
  if (all == 1 || end > all) return {0, all, true};
  const uint32_t first = part.offset / kLaneBits;
  return {first, end - first, part.bits != (end - first) * kLaneBits};
}

PhysRegId Lanes::piece(PhysRegId reg, uint32_t lane, uint32_t count) const {
  if (count == 1) return reg;
  for (const SubRegister& part : description_.registers[reg].parts) {
    const SubRegInfo& index = description_.subregs[part.index];
    if (index.bits == kLaneBits && index.offset == lane * kLaneBits) return part.reg;
  }
  return 0;
}

uint32_t Lanes::count_of_physical(PhysRegId reg) const {
  const uint32_t count = std::max<uint32_t>(description_.registers[reg].bits / kLaneBits, 1);
  for (uint32_t lane = 0; lane < count; ++lane)
    if (piece(reg, lane, count) == 0) return 1;
  return count;
}

}  // namespace remir::allocate
