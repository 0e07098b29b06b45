#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace remir {

// What a run does besides computing values: barriers, messages, waits.
class Trace {
 public:
  struct Entry {
    std::string_view name;
    std::vector<uint64_t> operands;
    bool is_hint = false;
    uint64_t words_stored = 0;  // before it, to memory that others can see
    uint32_t events_before = 0;
    uint32_t times = 0;  // only a hint can repeat in one place
  };

  void clear() { *this = {}; }
  void add(Entry entry);

  // The key stands for an entry with its operands and its place, in every run alike.
  const std::map<uint64_t, Entry>& entries() const { return entries_; }
  uint32_t times(uint64_t key) const;
  // Without the hints.
  uint32_t events() const { return events_; }
  // `message(0x3, 0x5) after 1 event and 2 stored words`.
  std::string describe(uint64_t key) const;

 private:
  std::map<uint64_t, Entry> entries_;
  uint32_t events_ = 0;
};

}  // namespace remir
