#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

// Hashing and comparing names a word at a time, which matters at a few names for every operand.
namespace remir {

template <class Word>
constexpr uint64_t load_word(const char* at) {
  Word word = 0;
  if (std::is_constant_evaluated()) {
    for (size_t i = 0; i < sizeof word; ++i) word |= Word{static_cast<unsigned char>(at[i])} << 8 * i;
    return word;
  }
  std::memcpy(&word, at, sizeof word);
  return word;
}

// Tells apart any two texts of one size, if that is at most eight; of a longer text it is the end.
constexpr uint64_t last_word(std::string_view text) {
  if (text.size() >= 8) return load_word<uint64_t>(text.end() - 8);
  if (text.size() >= 4) return load_word<uint32_t>(text.begin()) << 32 | load_word<uint32_t>(text.end() - 4);
  if (text.empty()) return 0;
  return (text.front() & 0xff) << 16 | (text[text.size() / 2] & 0xff) << 8 | (text.back() & 0xff);
}

// The same in every run, so tables may be hashed at build time.
constexpr uint64_t wide_hash(std::string_view text) {
  const auto mix = [](uint64_t value) { return (value ^ value >> 32) * 0x9e3779b97f4a7c15; };
  uint64_t hash = mix(text.size());
  for (size_t i = 0; i + 8 < text.size(); i += 8) hash = mix(hash ^ load_word<uint64_t>(text.data() + i));
  return mix(hash ^ last_word(text));
}
inline uint32_t quick_hash(std::string_view text) { return wide_hash(text) >> 32; }

struct QuickHash {
  size_t operator()(std::string_view text) const { return quick_hash(text); }
};

inline bool same_text(std::string_view one, std::string_view other) {
  if (one.size() != other.size()) return false;
  for (size_t i = 0; i + 8 < one.size(); i += 8) {
    if (load_word<uint64_t>(one.data() + i) != load_word<uint64_t>(other.data() + i)) return false;
  }
  return last_word(one) == last_word({other.begin(), one.size()});
}

}  // namespace remir
