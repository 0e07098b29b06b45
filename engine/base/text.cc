#include "engine/base/text.h"

#include <algorithm>
#include <bit>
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
  const auto hits_at = [&](const char* from) {
    return (load_letters(from) == '\n') & wanted(load_letters(from + 1));
  };
  for (; end - at > kStride; at += kStride) {
    __builtin_prefetch(at + 32 * kStride);
    if (where(hits_at(at) | hits_at(at + 16) | hits_at(at + 32) | hits_at(at + 48)) == 0) continue;
    return at + 1 + std::countr_zero(where_in_64(at, hits_at));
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
  std::vector<Splice> splices;
  splices.reserve(edits.size());
  for (const TextEdit& edit : edits) splices.emplace_back(edit.old, edit.replacement);
  apply_edits(text, splices, out);
}

void apply_edits(std::string_view text, std::span<const Splice> splices, std::string& out) {
  std::vector<const Splice*> sorted(splices.size());
  std::iota(sorted.begin(), sorted.end(), splices.data());
  const auto place = [](const Splice* each) { return std::tuple(each->old.begin(), each->old.end(), each); };
  if (!std::ranges::is_sorted(sorted, {}, place)) std::ranges::sort(sorted, {}, place);
  const char* copied = text.begin();
  for (const Splice* splice : sorted) {
    const auto& [old, replacement] = *splice;
    if (copied < old.begin()) out.append(copied, old.begin() - copied);
    if (!replacement.empty()) out += replacement;
    copied = std::max(copied, old.end());
  }
  out.append(copied, text.end() - copied);
}

}  // namespace remir
