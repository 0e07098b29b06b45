#pragma once

#include <cstdint>
#include <string_view>

#include "engine/base/short_text.h"

namespace remir {

// A slot of a NameIndex holds an entry's number plus one, or this. The slots are a power of two many.
inline constexpr uint32_t kEmptySlot = 0;

// The tables are hashed at build time, so this must be the same in every process.
inline size_t name_hash(std::string_view name) { return quick_hash(name); }

}  // namespace remir
