#pragma once

#include <cstdint>
#include <cstring>
#include <memory_resource>
#include <string_view>
#include <vector>

#include "engine/mir/operand.h"

namespace remir {

// Takes eight bytes at a time, which matters for the one or two names of every operand.
inline uint32_t quick_hash(std::string_view text) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  const auto load = []<class Word>(const char* at, Word word) {
    std::memcpy(&word, at, sizeof word);
    return uint64_t{word};
  };
  const size_t size = text.size();
  uint64_t hash = size;
  if (size >= 8) {
    for (size_t i = 0; i + 8 < size; i += 8) {
      hash = (hash ^ load(text.data() + i, uint64_t{})) * kOdd;
      hash ^= hash >> 32;
    }
    hash ^= load(text.end() - 8, uint64_t{});
  } else if (size >= 4) {
    hash += load(text.data(), uint32_t{}) << 32 | load(text.end() - 4, uint32_t{});
  } else {
    for (const char letter : text) hash = hash << 8 | static_cast<uint8_t>(letter);
  }
  return ((hash ^ hash >> 32) * kOdd) >> 32;
}

// Gives each distinct text a small number.
class NameTable {
 public:
  explicit NameTable(std::pmr::memory_resource& arena);

  // 0 if it is not there yet.
  NameId find(std::string_view text) const { return slots_[slot_of(text)]; }
  // `text` is not there yet, and outlives the table.
  NameId add(std::string_view text);
  std::string_view text(NameId id) const { return texts_[id]; }

 private:
  size_t slot_of(std::string_view text) const {
    size_t slot = quick_hash(text) & (slots_.size() - 1);
    while (slots_[slot] != 0 && texts_[slots_[slot]] != text) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::pmr::vector<std::string_view> texts_;
  std::pmr::vector<NameId> slots_;
};

}  // namespace remir
