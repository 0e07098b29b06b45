#include "engine/base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <vector>

namespace remir {
namespace {

using Chunk = char __attribute__((vector_size(16)));

// Most of a dump is only skimmed for line starts, so this looks at sixteen bytes at a time. `wanted` takes a
// letter or a chunk of them.
template <class Predicate>
const char* find_line(const char* at, const char* end, Predicate wanted) {
  static_assert(std::endian::native == std::endian::little);
  for (; end - at > static_cast<ptrdiff_t>(sizeof(Chunk)); at += sizeof(Chunk)) {
    Chunk here, following;
    std::memcpy(&here, at, sizeof here);
    std::memcpy(&following, at + 1, sizeof following);
    const auto hits = std::bit_cast<std::array<uint64_t, 2>>((here == '\n') & wanted(following));
    if ((hits[0] | hits[1]) == 0) continue;
    return at + 1 + (hits[0] != 0 ? std::countr_zero(hits[0]) : 64 + std::countr_zero(hits[1])) / 8;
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
  return find_line(at, end, [=](auto letters) { return (letters == one) || (letters == other); });
}

std::string_view trim(std::string_view text) {
  const auto is_space = [](char letter) { return is_blank(letter) || letter == '\n'; };
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view head = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(rest.size(), head.size() + 1));
  return head;
}

void apply_edits(std::string_view text, std::span<const TextEdit> edits, std::string& out) {
  std::vector<const TextEdit*> sorted(edits.size());
  std::iota(sorted.begin(), sorted.end(), edits.data());
  std::ranges::sort(
      sorted, {}, [](const TextEdit* edit) { return std::tuple(edit->old.begin(), edit->old.end(), edit); });
  const char* copied = text.begin();
  for (const TextEdit* edit : sorted) {
    if (copied < edit->old.begin()) out.append(copied, edit->old.begin());
    out += edit->replacement;
    copied = std::max(copied, edit->old.end());
  }
  out.append(copied, text.end());
}

}  // namespace remir
