#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/name.h"

namespace remir {

// An array inside a target's tables. It is found by its distance from this field, so the tables need no
// relocation and cost nothing at start-up; for the same reason it cannot be copied.
template <class T>
struct Table {
  int32_t distance = 0;
  uint32_t count = 0;

  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  const T* begin() const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + distance);
  }
  const T* end() const { return begin() + count; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  const T& operator[](size_t index) const { return begin()[index]; }
};

inline bool has_bit(const Table<uint8_t>& bits, size_t index) {
  return index / 8 < bits.size() && (bits[index / 8] >> (index % 8) & 1) != 0;
}

struct Text : Table<char> {
  uint64_t id = 0;  // as a Name's

  std::string_view view() const { return {begin(), count}; }
  operator Name() const { return {view(), id}; }
  bool operator==(Name other) const { return id == other.id; }
};

}  // namespace remir
