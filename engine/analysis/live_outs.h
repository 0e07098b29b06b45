#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// The register units that leave each block: those that a later block lists as live in or reads. LLVM does not
// check that a block lists what only passes through it, so the lists alone are not enough.
class LiveOuts {
 public:
  explicit LiveOuts(const Function& function)
      : function_(function), is_tracked_(function.tracks_liveness()) {}

  // After a change to a block's live-ins. A rewrite within a block makes nothing live at its start.
  void forget();
  // In a function that does not track liveness, true for any block with a successor.
  bool leaves(const Block& block, uint16_t unit);
  // Whether a block further down the text lists or reads it.
  bool enters_later_block(const Block& block, uint16_t unit);

 private:
  struct Unit {
    // In the order of the text.
    std::vector<const Block*> needing;
    std::vector<uint32_t> overwriting;
    std::vector<bool> leaving;  // by block, once it is asked for
  };
  void survey();
  void survey(const Block& block);
  bool note_read(const Block& block, std::span<const uint16_t> units);
  void spread(Unit& unit) const;

  const Function& function_;
  bool is_tracked_;
  bool is_surveyed_ = false;
  std::unordered_map<uint16_t, Unit> units_;
  std::vector<const Block*> needing_unknown_;  // a register that may alias any
};

}  // namespace remir
