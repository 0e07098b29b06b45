#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace remir::allocate {

// A place in the function's layout.
using Slot = uint32_t;

// Where something is live, and which value it holds there. Equal values may share a register.
class LiveRange {
 public:
  // `[begin, end)` may overlap only segments of the same value.
  void add(Slot begin, Slot end, uint32_t value);
  void add(const LiveRange& other);
  void set_value(uint32_t value);

  bool conflicts(const LiveRange& other) const;
  bool covers(Slot slot) const;
  bool empty() const { return segments_.empty(); }
  std::size_t size() const { return segments_.size(); }
  Slot begin() const { return segments_.begin()->first; }
  Slot end() const { return segments_.rbegin()->second.end; }

 private:
  struct Segment {
    Slot end;
    uint32_t value;
  };
  using Segments = std::map<Slot, Segment>;

  Segments::const_iterator first_ending_after(Slot slot) const;

  Segments segments_;
};

}  // namespace remir::allocate
