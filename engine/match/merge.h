#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace remir {

// Up to this many, a walk beats a search and a sort.
inline constexpr size_t kFewEntries = 8;

// Sorts two or more entries by `key`, and joins the `operands` of equal ones.
template <class Entry>
void merge_by(std::vector<Entry>& entries, uint32_t Entry::* key) {
  if (entries.size() > kFewEntries) {
    std::ranges::sort(entries, {}, key);
  } else {
    for (auto next = entries.begin() + 1; next != entries.end(); ++next) {
      for (auto at = next; at != entries.begin() && (*at).*key < at[-1].*key; --at)
        std::iter_swap(at, at - 1);
    }
  }
  size_t kept = 0;
  for (const Entry& entry : entries) {
    if (entry.*key != entries[kept].*key) entries[++kept] = entry;
    entries[kept].operands |= entry.operands;
  }
  entries.resize(kept + 1);
}

}  // namespace remir
