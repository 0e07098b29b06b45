#pragma once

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

}  // namespace remir
