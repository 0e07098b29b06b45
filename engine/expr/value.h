#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/base/name.h"

namespace remir {

struct LookupTable;

using Int128 = __int128;
using UInt128 = unsigned __int128;

// A value of the expression language that rules and meanings share.
class Value {
 public:
  enum Kind : uint8_t {
    kUndefined,  // unknown, or the result of a misuse such as a division by zero; it spreads
    kBool,
    kInt,     // does not wrap; takes the width of a kBits that it meets
    kBits,    // 1 to 128 bits, wrapping
    kFloat,   // 16, 32 or 64 bits; width 0 is a literal, held as a double, that takes the type it meets
    kWord,    // `.mul2`
    kHandle,  // something of the host's, such as a matched register or instruction
    kTable,
  };

  constexpr Value() = default;
  static constexpr Value boolean(bool value) { return {kBool, 1, value}; }
  static constexpr Value integer(Int128 value) { return {kInt, 0, static_cast<UInt128>(value)}; }
  static constexpr Value bits(unsigned width, UInt128 pattern) {
    return {kBits, width, width >= 128 ? pattern : pattern & ((UInt128{1} << width) - 1)};
  }
  static constexpr Value float_bits(unsigned width, uint64_t pattern) { return {kFloat, width, pattern}; }
  static constexpr Value float_literal(double value) {
    return {kFloat, 0, __builtin_bit_cast(uint64_t, value)};
  }
  // Its text outlives the value.
  static constexpr Value word(Name name) { return Value(name); }
  static constexpr Value handle(uint64_t id) { return {kHandle, 0, id}; }
  // The table outlives the value.
  static constexpr Value table(const LookupTable& table) { return Value(table); }

  Kind kind() const { return kind_; }
  unsigned width() const { return width_; }
  bool is_defined() const { return kind_ != kUndefined; }
  bool is_true() const { return kind_ == kBool && low_ != 0; }
  UInt128 raw() const { return UInt128{high_} << 64 | low_; }
  uint64_t low() const { return low_; }
  // A kInt's number, or a kBits' pattern read as signed.
  Int128 as_signed() const {
    const unsigned unused = kind_ == kBits ? 128 - width_ : 0;
    return static_cast<Int128>(raw() << unused) >> unused;
  }
  std::string_view as_word() const { return {text_, text_size_}; }
  // No other kind of value has the name of anything.
  Name as_name() const { return kind_ == kWord ? Name(as_word(), high_) : Name({}, ~uint64_t{0}); }
  const LookupTable& as_table() const { return *table_; }

 private:
  constexpr Value(Kind kind, unsigned width, UInt128 payload)
      : low_(static_cast<uint64_t>(payload)),
        high_(static_cast<uint64_t>(payload >> 64)),
        kind_(kind),
        width_(width) {}
  constexpr explicit Value(Name name)
      : text_(name.text.data()), high_(name.id), text_size_(name.text.size()), kind_(kWord) {}
  constexpr explicit Value(const LookupTable& table) : table_(&table), kind_(kTable) {}

  union {
    uint64_t low_ = 0;
    const char* text_;
    const LookupTable* table_;
  };
  uint64_t high_ = 0;  // of a word, its id
  uint32_t text_size_ = 0;
  Kind kind_ = kUndefined;
  uint8_t width_ = 0;
};

// As a message shows it: `6`, `0x3f800000`, `1.5`, `.mul2`, `unknown`.
std::string to_string(const Value& value);

}  // namespace remir
