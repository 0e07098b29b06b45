#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

// What the blocks' lists of live-ins say about the register units that leave a block.
class LiveOuts {
 public:
  explicit LiveOuts(const Function& function)
      : function_(function), is_tracked_(function.tracks_liveness()) {}

  void forget(const Block& changed);
  // In a function that does not track liveness, true for any block with a successor.
  bool leaves(const Block& block, uint16_t unit);
  // Whether a block further down the text lists it.
  bool enters_later_block(const Block& block, uint16_t unit);

 private:
  struct Units {
    std::vector<uint16_t> sorted;
    bool has_unknown = false;
  };
  void add_live_ins(const Block& block, Units& units) const;

  const Function& function_;
  bool is_tracked_;
  std::unordered_map<const Block*, Units> leaving_;
  std::optional<std::unordered_map<uint16_t, uint32_t>> last_entered_;  // a block's index, by unit
};

}  // namespace remir
