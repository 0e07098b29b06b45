#include "engine/base/text.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

#include "engine/base/letters.h"

namespace remir {
namespace {

// Most of a dump is only skimmed for line starts. `wanted` takes one letter or many.
template <class Predicate>
const char* find_line(const char* at, const char* end, Predicate wanted) {
  constexpr ptrdiff_t kStride = 64;
  for (; end - at > kStride; at += kStride) {
    const auto hits_at = [&](size_t i) {
      return (load_letters(at + i) == '\n') & wanted(load_letters(at + i + 1));
    };
    if (where(hits_at(0) | hits_at(16) | hits_at(32) | hits_at(48)) == 0) continue;
    const uint64_t hits = where(hits_at(0)) | where(hits_at(16)) << 16 | uint64_t{where(hits_at(32))} << 32 |
                          uint64_t{where(hits_at(48))} << 48;
    return at + 1 + std::countr_zero(hits);
  }
  for (; end - at > 1; ++at) {
    if (*at == '\n' && wanted(at[1])) return at + 1;
  }
  return end;
}

}  // namespace

const char* next_unindented_line(const char* at, const char* end) {
  return find_line(at, end, [](auto letters) { return letters != ' '; });
}

const char* next_line_starting_with(const char* at, const char* end, char one, char other) {
  return find_line(at, end, [=](auto letters) {
    return (letters == static_cast<signed char>(one)) | (letters == static_cast<signed char>(other));
  });
}

std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view head = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), head.size() + 1));
  return head;
}

void apply_edits(std::string_view text, std::span<const TextEdit> edits, std::string& out) {
  std::vector<const TextEdit*> sorted(edits.size());
  std::iota(sorted.begin(), sorted.end(), edits.data());
  const auto place = [](const TextEdit* edit) {
    return std::tuple(edit->old.begin(), edit->old.end(), edit);
  };
  if (!std::ranges::is_sorted(sorted, {}, place)) std::ranges::sort(sorted, {}, place);
  const char* copied = text.begin();
  for (const TextEdit* edit : sorted) {
    if (copied < edit->old.begin()) out.append(copied, edit->old.begin() - copied);
    if (!edit->replacement.empty()) out += edit->replacement;
    copied = std::max(copied, edit->old.end());
  }
  out.append(copied, text.end() - copied);
}

}  // namespace remir
