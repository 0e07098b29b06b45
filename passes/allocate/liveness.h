#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "passes/allocate/lanes.h"
#include "passes/allocate/live_range.h"

namespace remir::allocate {

// The live range of every variable of `Lanes`, in a function that has left SSA.
struct Liveness {
  // Each instruction has this many slots: it reads, and clobbers early, in the first; it writes in the
  // second.
  static constexpr Slot kSlots = 2;

  Liveness(const Function& function, const Lanes& lanes);

  // Empty for a variable that nothing defines, or for a reserved register's unit.
  const LiveRange& range(uint32_t variable) const;

  std::unordered_map<uint32_t, LiveRange> ranges;
  std::vector<Slot> block_begin;                // the first instruction is at this plus kSlots
  std::vector<std::vector<uint32_t>> live_ins;  // by block
  std::unordered_map<uint32_t, PhysRegId> register_of_unit;
  std::vector<Slot> calls;  // where a register mask clobbers
};

// Whether it is `COPY` with two registers and nothing else to say.
bool is_plain_copy(const Instr& instr);

}  // namespace remir::allocate
