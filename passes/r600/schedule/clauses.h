#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/r600/schedule/group.h"
#include "passes/r600/schedule/packet.h"

namespace remir::r600 {

inline constexpr int kMaxAluClauseWords = 128;
inline constexpr size_t kMaxFetches = 16;

// 32 constants of four channels that an ALU clause locks in the cache. It has two such windows.
struct Window {
  int buffer = 0;
  int number = 0;

  static Window around(BufferConstant constant) {
    return {constant.buffer, constant.dword / (kChannels * kWindowSize)};
  }
  bool operator==(const Window&) const = default;
};

struct Clause {
  struct Step {
    Group group;
    bool is_shared;
  };

  ClauseKind kind = ClauseKind::kNone;
  std::vector<Instr*> instrs;  // the fetches, or the one store or export
  std::vector<Step> steps;     // of an ALU clause, as is the rest
  std::vector<Window> windows;
  int words = 0;
  bool is_ended = false;
};

// Puts each packet in the earliest group or clause that its dependences and the hardware's limits allow.
// Throws InputError for one that fits in no clause.
std::vector<Clause> form_clauses(const Function& function, std::span<const Packet> packets);

}  // namespace remir::r600
