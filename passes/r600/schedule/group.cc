#include "passes/r600/schedule/group.h"

#include <algorithm>

#include "targets/r600/sources.h"

namespace remir::r600 {
namespace {

constexpr int kCycles = 3;

// The cycle in which each source is read, by bank swizzle.
using Cycles = std::array<int, kCycles>;
constexpr std::array<Cycles, 6> kVectorCycles{
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
constexpr std::array<Cycles, 4> kTransCycles{{{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}}};

// Each channel's memory gives one register in each cycle. An entry is that register's index plus one.
using ReadPorts = std::array<std::array<int, kChannels>, kCycles>;

bool reserve_ports(const Instr& instr, const Cycles& cycles, bool is_trans, ReadPorts& ports) {
  const std::vector<SourceLayout>& sources = layout_of(instr).sources;
  // The transcendental slot spends its first cycles on its constants, of which it can read two.
  int busy_cycles = 0;
  for (const SourceLayout& source : sources)
    busy_cycles += is_trans && !base_place(instr.operands[source.value].reg);
  if (busy_cycles == kCycles) return false;
  for (size_t number = 0; number < sources.size(); ++number) {
    const auto place = base_place(instr.operands[sources[number].value].reg);
    if (!place) continue;
    int& port = ports[cycles[number]][place->channel];
    if (cycles[number] < busy_cycles || (port != 0 && port != place->index + 1)) return false;
    port = place->index + 1;
  }
  return true;
}

bool choose_swizzles(Group::Slots& slots, size_t slot, const ReadPorts& ports) {
  if (slot == slots.size()) return true;
  if (slots[slot].instr == nullptr) return choose_swizzles(slots, slot + 1, ports);
  const bool is_trans = slot == Group::kTransSlot;
  const auto choices = is_trans ? std::span<const Cycles>(kTransCycles) : kVectorCycles;
  for (size_t swizzle = 0; swizzle < choices.size(); ++swizzle) {
    ReadPorts taken = ports;
    slots[slot].bank_swizzle = static_cast<int>(swizzle);
    if (reserve_ports(*slots[slot].instr, choices[swizzle], is_trans, taken) &&
        choose_swizzles(slots, slot + 1, taken)) {
      return true;
    }
  }
  return false;
}

int channel_of(const Instr& instr) {
  const auto place = instr.results == 0 ? std::nullopt : base_place(instr.operands[0].reg);
  return place ? place->channel : 0;
}

}  // namespace

bool Group::may_take(const Instr& instr) const {
  return slots_[channel_of(instr)].instr == nullptr ||
         (has_trans_slot_ && slots_[kTransSlot].instr == nullptr);
}

bool Group::add(std::span<Instr* const> instrs) {
  const auto takes_constants = [&](const Instr* instr) {
    return add_literal(*instr) && constants_.add(*instr) < 0;
  };
  return assign_slots(instrs) && std::ranges::all_of(instrs, takes_constants) &&
         choose_swizzles(slots_, 0, {});
}

// The hardware gives an instruction the transcendental slot only if its opcode demands that or its channel is
// taken, so those that have no choice go first.
bool Group::assign_slots(std::span<Instr* const> added) {
  std::vector<Instr*> members;
  const auto enlist = [&](Instr* instr) {
    members.insert(layout_of(*instr).unit == Unit::kAny ? members.end() : members.begin(), instr);
  };
  for (const Slot& slot : slots_) {
    if (slot.instr != nullptr) enlist(slot.instr);
  }
  std::ranges::for_each(added, enlist);
  slots_ = {};
  for (Instr* instr : members) {
    const Unit unit = layout_of(*instr).unit;
    int slot = channel_of(*instr);
    if (has_trans_slot_ && (unit == Unit::kTrans || (unit == Unit::kAny && slots_[slot].instr != nullptr))) {
      slot = kTransSlot;
    }
    if (slots_[slot].instr != nullptr) return false;
    slots_[slot].instr = instr;
  }
  return true;
}

bool Group::add_literal(const Instr& instr) {
  for (const SourceLayout& source : layout_of(instr).sources) {
    if (literal_slot(instr.operands[source.value].reg) < 0) continue;
    if (layout_of(instr).literal < 0) return false;
    const Operand literal = read_source(instr, source.value);
    if (std::ranges::none_of(literals_, [&](const Operand& held) { return held.same_value(literal); })) {
      literals_.push_back(literal);
    }
  }
  return literals_.size() <= kMaxLiterals;
}

int Group::size() const {
  const auto members = std::ranges::count_if(slots_, [](const Slot& slot) { return slot.instr != nullptr; });
  return static_cast<int>(members + (literals_.size() + 1) / 2);
}

}  // namespace remir::r600
