#include "engine/mir/name_table.h"

namespace remir {

NameTable::NameTable(std::pmr::memory_resource& arena) : texts_(&arena), slots_(64, 0, &arena) {
  texts_.reserve(slots_.size() / 2);
  texts_.emplace_back();
}

NameId NameTable::add(std::string_view text) {
  if (texts_.size() * 2 >= slots_.size()) {
    slots_.assign(slots_.size() * 2, 0);
    for (NameId id = 1; id < texts_.size(); ++id) slots_[slot_of(texts_[id])] = id;
  }
  texts_.push_back(text);
  return slots_[slot_of(text)] = texts_.size() - 1;
}

}  // namespace remir
