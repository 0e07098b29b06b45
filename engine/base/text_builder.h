#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstring>
#include <memory>
#include <string_view>

namespace remir {

// Joins many short pieces. Unlike std::string it appends inline, and a usual line needs no allocation.
class TextBuilder {
 public:
  TextBuilder() = default;
  TextBuilder(const TextBuilder&) = delete;
  TextBuilder& operator=(const TextBuilder&) = delete;

  TextBuilder& operator<<(std::string_view text) {
    char* const to = room_for(text.size());
    at_ = to + text.size();
    if (text.size() > 16 || text.size() < 4) {
      std::copy(text.begin(), text.end(), to);
    } else {
      text.size() >= 8 ? copy_ends<8>(text, to) : copy_ends<4>(text, to);
    }
    return *this;
  }
  TextBuilder& operator<<(char letter) {
    *room_for(1) = letter;
    ++at_;
    return *this;
  }
  TextBuilder& operator<<(std::integral auto number) {
    constexpr size_t kMostDigits = 20;
    char* const start = room_for(kMostDigits);
    at_ = std::to_chars(start, start + kMostDigits, number).ptr;
    return *this;
  }

  std::string_view view() const { return {begin_, at_}; }

 private:
  // Two moves that overlap, in place of a call.
  template <size_t kSize>
  static void copy_ends(std::string_view text, char* to) {
    std::memcpy(to, text.data(), kSize);
    std::memcpy(to + text.size() - kSize, text.data() + text.size() - kSize, kSize);
  }
  char* room_for(size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) [[unlikely]]
      grow(2 * (view().size() + size));
    return at_;
  }
  [[gnu::noinline]] void grow(size_t capacity) {
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    at_ = std::copy(begin_, at_, larger.get());
    begin_ = larger.get();
    end_ = begin_ + capacity;
    heap_ = std::move(larger);
  }

  std::array<char, 256> local_;
  std::unique_ptr<char[]> heap_;
  char* begin_ = local_.data();
  char* at_ = begin_;
  char* end_ = begin_ + local_.size();
};

}  // namespace remir
