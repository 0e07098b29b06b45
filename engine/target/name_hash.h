#pragma once

#include <cstdint>
#include <string_view>

namespace remir {

// A slot of a NameIndex holds an entry's number plus one, or this. The slots are a power of two many.
inline constexpr uint32_t kEmptySlot = 0;

// FNV-1a. It is fixed because the tables are hashed at build time.
inline uint32_t name_hash(std::string_view name) {
  uint32_t hash = 2166136261U;
  for (const char letter : name) hash = (hash ^ static_cast<uint8_t>(letter)) * 16777619U;
  return hash ^ (hash >> 15);
}

}  // namespace remir
