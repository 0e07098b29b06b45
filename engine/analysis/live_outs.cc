#include "engine/analysis/live_outs.h"

#include <algorithm>

#include "engine/analysis/effects.h"

namespace remir {

void LiveOuts::forget(const Block& changed) {
  for (const Block* predecessor : changed.predecessors) leaving_.erase(predecessor);
  last_entered_.reset();
}

void LiveOuts::add_live_ins(const Block& block, Units& units) const {
  for (const LiveIn& live_in : block.live_ins) {
    if (!is_described(function_, live_in.reg)) {
      units.has_unknown = true;
      continue;
    }
    const Table<uint16_t>& own = function_.description().registers[live_in.reg.id].units;
    units.sorted.insert(units.sorted.end(), own.begin(), own.end());
  }
}

bool LiveOuts::leaves(const Block& block, uint16_t unit) {
  if (!is_tracked_ || block.successors.empty()) return !block.successors.empty();
  const auto [entry, is_new] = leaving_.try_emplace(&block);
  Units& units = entry->second;
  if (is_new) {
    for (const Block* successor : block.successors) add_live_ins(*successor, units);
    std::ranges::sort(units.sorted);
  }
  return units.has_unknown || std::ranges::binary_search(units.sorted, unit);
}

bool LiveOuts::enters_later_block(const Block& block, uint16_t unit) {
  if (!last_entered_) {
    last_entered_.emplace();
    for (const Block* entered : function_.blocks()) {
      Units units;
      add_live_ins(*entered, units);
      for (const uint16_t listed : units.sorted) (*last_entered_)[listed] = entered->index;
    }
  }
  const auto found = last_entered_->find(unit);
  return found != last_entered_->end() && found->second > block.index;
}

}  // namespace remir
