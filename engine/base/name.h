#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "engine/base/short_text.h"

namespace remir {

// The name of an opcode, an operand, an attribute or the like, with the id by which tables know it. The id is
// a hash of 64 bits, so it is the same for every target, and a literal gets it when it is compiled.
struct Name {
  template <size_t kSize>
  consteval Name(const char (&literal)[kSize]) : Name(std::string_view(literal)) {}
  template <std::convertible_to<std::string_view> Spelled>
    requires(!std::is_array_v<Spelled>)
  constexpr Name(const Spelled& spelled) : text(spelled), id(wide_hash(text)) {}
  constexpr Name(std::string_view text, uint64_t id) : text(text), id(id) {}

  bool operator==(const Name& other) const { return id == other.id; }

  std::string_view text;
  uint64_t id;
};

}  // namespace remir
