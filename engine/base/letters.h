#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace remir {

// Sixteen bytes of text, to compare all at once.
using Letters = signed char __attribute__((vector_size(16)));

inline Letters load_letters(const char* at) {
  Letters letters;
  std::memcpy(&letters, at, sizeof letters);
  return letters;
}

// Bit i is set if a comparison holds for byte i.
inline uint32_t where(Letters holds) {
#ifdef __SSE2__
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(holds));
#else
  uint32_t bits = 0;
  for (unsigned i = 0; i < sizeof holds; ++i) bits |= (holds[i] & 1U) << i;
  return bits;
#endif
}

// The same for 64 bytes; `holds_at` compares the sixteen at a place.
template <class Comparison>
[[gnu::always_inline]] inline uint64_t where_in_64(const char* at, Comparison holds_at) {
  uint64_t bits = 0;
#pragma clang loop unroll(full)
  for (size_t i = 0; i < 64; i += sizeof(Letters)) bits |= uint64_t{where(holds_at(at + i))} << i;
  return bits;
}

// The first letter that does not belong. Padding follows the text.
template <class Comparison>
const char* end_of_run(const char* at, Comparison belongs) {
  while (true) {
    const size_t count = std::countr_one(where(belongs(load_letters(at))));
    if (count != sizeof(Letters)) [[likely]]
      return at + count;
    at += sizeof(Letters);
  }
}

// It takes one letter or many.
template <class T>
auto digit_letters(T letters) {
  return (letters >= '0') & (letters <= '9');
}

}  // namespace remir
