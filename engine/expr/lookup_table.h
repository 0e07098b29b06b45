#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "engine/expr/ops.h"
#include "engine/expr/value.h"

namespace remir {

// A `table` of the rule language, with its families and alternatives written out.
struct LookupTable {
  static constexpr size_t kMaxKeys = 4;
  static constexpr uint16_t kAnyKey = 0xffff;

  // Its numbers are indices in `cells`.
  struct Row {
    std::array<uint16_t, kMaxKeys> keys;
    uint16_t value;
    bool needs_opcode;  // it counts only on a CPU that has the opcode which is its value
  };

  bool fits(const Value& key, uint16_t cell) const {
    if (cell == kAnyKey) return true;
    return key.kind() == Value::kWord ? key.as_name() == cells[cell].as_name()
                                      : ops::eq(key, cells[cell]).is_true();
  }

  std::string_view name;
  size_t key_count;
  std::span<const Value> cells;
  std::span<const Row> rows;  // the first that fits wins
};

}  // namespace remir
