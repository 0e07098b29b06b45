#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <vector>

namespace remir {

// Memory that is given back all at once, for objects that need no destructor. Unlike std's monotonic
// resource it allocates inline, and in chunks of one size, which malloc hands on to the next arena.
class Arena final : public std::pmr::memory_resource {
 public:
  // Not initialised.
  template <class T>
  std::span<T> array(size_t count) {
    static_assert(alignof(T) <= kAlignment);
    return {static_cast<T*>(bytes(count * sizeof(T))), count};
  }
  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const std::span<T> copies = array<T>(items.size());
    std::uninitialized_copy_n(items.data(), items.size(), copies.data());
    return copies;
  }
  std::string_view copy_text(std::string_view text) { return {copy<char>(text).data(), text.size()}; }
  template <class T, class... Arguments>
  T& make(const Arguments&... arguments) {
    return *new (array<T>(1).data()) T{arguments...};
  }
  // The first `count` of the array that was made last; the rest is used again if it can be.
  template <class T>
  std::span<T> shorten(std::span<T> last, size_t count) {
    static_assert(sizeof(T) % kAlignment == 0);
    const size_t spare =
        static_cast<void*>(last.data() + last.size()) == next_ ? (last.size() - count) * sizeof(T) : 0;
    next_ -= spare;
    left_ += spare;
    return last.first(count);
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kChunk = 32 << 10;

  std::byte* add_chunk(size_t size) {
    return chunks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get();
  }
  void* bytes(size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > left_) [[unlikely]] {
      if (size > kChunk / 8) return add_chunk(size);
      next_ = add_chunk(left_ = kChunk);
    }
    left_ -= size;
    return (next_ += size) - size;
  }
  void* do_allocate(size_t size, size_t alignment) override {
    return alignment <= kAlignment && size != 0 ? bytes(size) : add_chunk(size);
  }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::vector<std::unique_ptr<std::byte[]>> chunks_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace remir
