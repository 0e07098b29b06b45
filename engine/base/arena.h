#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>

namespace remir {

// Memory that is given back all at once, for objects that need no destructor. It is std's monotonic resource
// with the usual case inline.
class Arena final : public std::pmr::memory_resource {
 public:
  explicit Arena(size_t first_size) : chunks_(first_size) {}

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
  template <class T, class... Arguments>
  T& make(const Arguments&... arguments) {
    return *new (array<T>(1).data()) T{arguments...};
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kChunk = 4096;

  void* bytes(size_t size) {
    size = (size + kAlignment - 1) & ~(kAlignment - 1);
    if (size > left_) [[unlikely]] {
      if (size > kChunk / 4) return chunks_.allocate(size, kAlignment);
      next_ = static_cast<std::byte*>(chunks_.allocate(left_ = kChunk, kAlignment));
    }
    left_ -= size;
    return (next_ += size) - size;
  }
  void* do_allocate(size_t size, size_t alignment) override {
    return alignment <= kAlignment && size != 0 ? bytes(size) : chunks_.allocate(size, alignment);
  }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::monotonic_buffer_resource chunks_;
  std::byte* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace remir
