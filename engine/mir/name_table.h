#pragma once

#include <memory_resource>
#include <string_view>
#include <vector>

#include "engine/base/short_text.h"
#include "engine/mir/operand.h"

namespace remir {

// Gives each distinct text a small number.
class NameTable {
 public:
  explicit NameTable(std::pmr::memory_resource& arena) : texts_(1, &arena), slots_(64, 0, &arena) {}

  // 0 if it is not there yet.
  NameId find(std::string_view text) const { return slots_[slot_of(text)]; }
  // `text` is not there yet, and outlives the table.
  NameId add(std::string_view text) {
    if (texts_.size() * 2 >= slots_.size()) {
      slots_.assign(slots_.size() * 2, 0);
      for (NameId id = 1; id < texts_.size(); ++id) slots_[slot_of(texts_[id])] = id;
    }
    texts_.push_back(text);
    return slots_[slot_of(text)] = texts_.size() - 1;
  }
  std::string_view text(NameId id) const { return texts_[id]; }

 private:
  size_t slot_of(std::string_view text) const {
    size_t slot = quick_hash(text) & (slots_.size() - 1);
    while (slots_[slot] != 0 && !same_text(texts_[slots_[slot]], text))
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::pmr::vector<std::string_view> texts_;
  std::pmr::vector<NameId> slots_;
};

}  // namespace remir
