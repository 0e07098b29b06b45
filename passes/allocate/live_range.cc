#include "passes/allocate/live_range.h"

#include <algorithm>
#include <iterator>

namespace remir::allocate {

LiveRange::Segments::const_iterator LiveRange::first_ending_after(Slot slot) const {
  const auto after = segments_.upper_bound(slot);
  return after != segments_.begin() && std::prev(after)->second.end > slot ? std::prev(after) : after;
}

void LiveRange::add(Slot begin, Slot end, uint32_t value) {
  auto at = first_ending_after(begin == 0 ? 0 : begin - 1);
  while (at != segments_.end() && at->first <= end) {
    if (at->second.value != value) {
      ++at;
      continue;
    }
    begin = std::min(begin, at->first);
    end = std::max(end, at->second.end);
    at = segments_.erase(at);
  }
  segments_.emplace(begin, Segment{end, value});
}

void LiveRange::add(const LiveRange& other) {
  for (const auto& [begin, segment] : other.segments_) add(begin, segment.end, segment.value);
}

void LiveRange::set_value(uint32_t value) {
  for (auto& entry : segments_) entry.second.value = value;
}

bool LiveRange::conflicts(const LiveRange& other) const {
  const bool is_smaller = size() <= other.size();
  const LiveRange& many = is_smaller ? other : *this;
  for (const auto& [begin, segment] : (is_smaller ? *this : other).segments_) {
    for (auto at = many.first_ending_after(begin); at != many.segments_.end() && at->first < segment.end;
         ++at)
      if (at->second.value != segment.value) return true;
  }
  return false;
}

bool LiveRange::covers(Slot slot) const {
  const auto at = first_ending_after(slot);
  return at != segments_.end() && at->first <= slot;
}

}  // namespace remir::allocate
