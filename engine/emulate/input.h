#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

inline constexpr unsigned kMaxLanes = 64;
using LaneMask = uint64_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

// Names 32 bits of a register in the same way in every function.
using CellKey = uint64_t;

constexpr uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t x = (a ^ (b * 0x9e3779b97f4a7c15)) + 0x632be59bd9b4e019;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

uint64_t hash_text(std::string_view text);

// What a function does with a word.
enum Role : uint8_t {
  kHalvesRole = 1,
  kSingleRole = 2,
  kDoubleRole = 4,  // its high word
  kAddressRole = 8,
  kBoundRole = 16,    // a compare that decides the path reads it as it is
  kCountRole = 32,    // it goes into such a compare, or into an index of the stack
  kControlRole = 64,  // it is the outcome of such a compare
};
using Roles = uint8_t;

// Draws values that suit some functions: edge values of their types, their constants, and random ones.
class Palette {
 public:
  explicit Palette(std::span<const Function* const> functions);

  // Neighbouring positions often hold the halves of one 64-bit value. All that share `seed` have one style.
  uint32_t word(uint64_t seed, uint64_t position) const;

 private:
  enum Style : uint8_t { kInteger, kHalves, kSingle, kLong, kDouble };

  uint32_t narrow(Style style, uint64_t random) const;
  uint64_t wide(Style style, uint64_t random) const;
  uint64_t near_constant(uint64_t random, unsigned width) const;

  std::vector<Style> styles_;
  std::vector<uint64_t> constants_;
};

// The state in which a wave starts. What is not given is a pure function of the seed and the place.
struct Input {
  const Palette* palette = nullptr;
  uint64_t seed = 0;
  LaneMask active = kAllLanes;
  bool is_small = false;   // every word is below 8, as indices and counts must be
  bool is_suited = false;  // every word suits its roles, as in a real run
  Roles ignored_roles = 0;
  std::map<CellKey, std::vector<uint32_t>> registers;           // by lane; one value serves all
  std::map<std::pair<std::string, uint64_t>, uint32_t> memory;  // by space and aligned address

  // `lane` is kMaxLanes for what all lanes share.
  uint32_t register_word(CellKey key, unsigned lane, Roles roles) const;
  uint32_t memory_word(std::string_view space, uint64_t address, unsigned lane, Roles roles) const;
  uint32_t word(uint64_t position, uint64_t group, Roles roles) const;

  // The first to ask for a suited word gives its roles, and every later run finds the same.
  mutable std::unordered_map<uint64_t, uint32_t> suited_words;
};

}  // namespace remir
