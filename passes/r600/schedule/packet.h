#pragma once

#include <vector>

#include "engine/mir/function.h"
#include "targets/r600/layout.h"
#include "targets/r600/registers.h"

namespace remir::r600 {

// What packets depend on each other through: each general register, then the two memories.
inline constexpr int kGlobalMemory = kGprCount * kChannels;
inline constexpr int kLocalMemory = kGlobalMemory + 1;
inline constexpr int kResourceCount = kLocalMemory + 1;

// Instructions that move as one. Most are alone; but an operation may fill several slots of a group, and
// `$ar_x` and `$oqap` do not outlive a clause, so their writers and readers stay together.
struct Packet {
  ClauseKind kind = ClauseKind::kNone;
  std::vector<std::vector<Instr*>> groups;
  bool shares_groups = true;
  bool ends_clause = false;
  std::vector<int> reads, writes;

  Instr& front() const { return *groups.front().front(); }
};

// The packets of a block of machine instructions, up to its return. Throws InputError for anything else.
std::vector<Packet> make_packets(const Function& function, const Block& block);

}  // namespace remir::r600
