#include "engine/emulate/input.h"

#include <algorithm>
#include <array>

namespace remir {
namespace {

// Takes one choice after another out of a random number.
uint64_t take(uint64_t& random, uint64_t choices) {
  const uint64_t chosen = random % choices;
  random = mix(random, choices);
  return chosen;
}

uint64_t float_pattern(uint64_t random, unsigned width) {
  const unsigned mantissa_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
  const uint64_t unit = uint64_t{1} << mantissa_bits;
  const uint64_t top = (uint64_t{1} << (width - 1 - mantissa_bits)) - 1;
  const uint64_t one = top / 2 * unit;
  const uint64_t infinity = top * unit;
  const uint64_t sign = take(random, 2) << (width - 1);
  const std::array<uint64_t, 16> edges = {0,          0,
                                          1,          unit - 1,
                                          unit,       infinity - 1,
                                          infinity,   infinity + (unit / 2),
                                          unit / 2,   infinity + 1,
                                          one,        one - 1,
                                          one - unit, one + 1,
                                          one + unit, one + (unit / 2)};
  const uint64_t kind = take(random, 8);
  if (kind < 2) return sign | edges[take(random, edges.size())];
  const uint64_t exponent = kind < 5    ? (top / 2) - 4 + take(random, 8)
                            : kind == 5 ? std::min(top - 1, (top / 2) + take(random, 66))
                                        : take(random, top);
  // A short mantissa makes ties and exact results.
  const unsigned zeros = take(random, 3) == 0 ? take(random, mantissa_bits + 1) : 0;
  return sign | (exponent * unit) | (random % unit >> zeros << zeros);
}

uint64_t integer_pattern(uint64_t random, unsigned width) {
  switch (take(random, 8)) {
    case 0: return take(random, 4) - 1;
    case 1: return take(random, 82) - 16;
    case 2: {
      const uint64_t limit = uint64_t{1} << ((8 * (1 + take(random, width / 8))) - 1);
      const uint64_t end = limit << take(random, 2);
      return (take(random, 4) == 0 ? -limit : end) - take(random, 2);
    }
    case 3: {
      const uint64_t power = uint64_t{1} << take(random, width);
      return power + take(random, 3) - 1;
    }
    case 4: {
      const uint64_t shift = 64 - width + take(random, width);
      return static_cast<int64_t>(random) >> shift;
    }
    default: return random;
  }
}

// Mostly between 0 and 1, as colours and weights are.
uint32_t moderate_float(uint64_t random, unsigned exponent_bits, unsigned width) {
  const unsigned mantissa_bits = width - 1 - exponent_bits;
  const uint32_t sign = take(random, 8) == 0 ? 1 : 0;
  const uint32_t reach = take(random, 3) == 0 ? 9 : 4;
  const uint32_t exponent = (1U << (exponent_bits - 1)) - 5 + take(random, reach);
  return sign << (width - 1) | exponent << mantissa_bits | random % (1U << mantissa_bits);
}

// Sizes come out larger than the offsets and indices that are tested against them, and pointers do not meet.
uint32_t suited_word(uint64_t random, Roles roles, bool aligns_counts) {
  if ((roles & kSingleRole) != 0) return moderate_float(random, 8, 32);
  if ((roles & kDoubleRole) != 0) return moderate_float(random, 11, 32);
  if ((roles & kHalvesRole) != 0) return moderate_float(random, 5, 16) << 16 | moderate_float(~random, 5, 16);
  const uint32_t unit = (roles & kAddressRole) != 0 && aligns_counts ? 4 : 1;
  const uint64_t kind = take(random, 16);
  if ((roles & kBoundRole) != 0)
    return kind < 5 ? (kind + 1) / 2 : kind < 14 ? 2 + (random % 6) : random % 40;
  if ((roles & (kCountRole | kControlRole)) != 0)
    return unit * (kind < 8 ? 0 : kind < 13 ? 1 : random % (kind < 15 ? 4 : 32));
  return (roles & kAddressRole) != 0 ? random & 0x3ffff0 : moderate_float(random, 8, 32);
}

}  // namespace

uint64_t hash_text(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text) hash = mix(hash, static_cast<unsigned char>(letter));
  return hash;
}

Palette::Palette(std::span<const Function* const> functions) {
  std::array<bool, 5> is_used{true};
  const auto note = [&](bool is_float, unsigned bits) {
    if (bits == 16) is_used[kHalves] = true;
    if (bits == 32 && is_float) is_used[kSingle] = true;
    if (bits == 64) is_used[is_float ? kDouble : kLong] = true;
  };
  const auto visit = [&](const Function& function, const Instr& instr) {
    for (size_t i = 0; i < instr.explicit_count; ++i) {
      const Operand& operand = instr.operands[i];
      const bool is_constant = operand.kind >= Operand::kImmediate && operand.kind <= Operand::kTypedFloat;
      if (is_constant && (operand.value < -1 || operand.value > 8)) constants_.push_back(operand.value);
      if (instr.is(kGeneric) && operand.is_virtual()) {
        note(instr.opcode.find("_F") != std::string_view::npos, function.kind(operand.reg).type.element_bits);
      } else if (instr.info != nullptr && i < instr.info->operands.size()) {
        const ValueType& type = instr.info->operands[i].type;
        note(type.kind == ValueType::kFloat, type.element_bits);
      }
    }
  };
  for (const Function* function : functions) {
    for (const Block* block : function->blocks()) {
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) visit(*function, *instr);
    }
  }
  std::ranges::sort(constants_);
  constants_.erase(std::ranges::unique(constants_).begin(), constants_.end());
  styles_ = {kInteger, kSingle};
  for (const Style style : {kHalves, kSingle, kLong, kDouble}) {
    if (is_used[style]) styles_.insert(styles_.end(), style == kLong ? 1 : 2, style);
  }
}

uint64_t Palette::near_constant(uint64_t random, unsigned width) const {
  uint64_t constant = constants_[take(random, constants_.size())];
  // A 64-bit constant is often built from its halves.
  if (width == 64 && take(random, 2) == 0) constant <<= 32;
  if (width == 32 && constant >> 32 != 0 && ~constant >> 32 != 0) constant >>= 32 * take(random, 2);
  const std::array<uint64_t, 5> near = {constant, constant, constant + 1, constant - 1,
                                        constant ^ (uint64_t{1} << (width - 1))};
  return near[take(random, near.size())];
}

uint32_t Palette::narrow(Style style, uint64_t random) const {
  if (take(random, 8) == 0 && !constants_.empty()) return near_constant(random, style == kHalves ? 16 : 32);
  if (style == kSingle) return float_pattern(random, 32);
  if (style != kHalves) return integer_pattern(random, 32);
  const auto half = take(random, 4) == 0 ? integer_pattern : float_pattern;
  return (half(mix(random, 1), 16) << 16) | (half(random, 16) & 0xffff);
}

uint64_t Palette::wide(Style style, uint64_t random) const {
  if (take(random, 8) == 0 && !constants_.empty()) return near_constant(random, 64);
  return style == kDouble ? float_pattern(random, 64) : integer_pattern(random, 64);
}

uint32_t Palette::word(uint64_t seed, uint64_t position) const {
  const Style style = styles_[take(seed, styles_.size())];
  const bool are_all_equal = take(seed, 16) == 0;
  const bool is_wide = style == kLong || style == kDouble;
  if (is_wide) position += take(seed, 2);
  uint64_t random = mix(seed, are_all_equal ? 0 : position >> (is_wide ? 1 : 0));
  if (take(random, 6) == 0) return narrow(take(random, 3) == 0 ? kSingle : kInteger, mix(random, position));
  return is_wide ? wide(style, random) >> (32 * (position & 1)) : narrow(style, random);
}

uint32_t Input::word(uint64_t position, uint64_t group, Roles roles) const {
  const uint64_t group_seed = mix(seed, group);
  if (!is_suited) return is_small ? mix(group_seed, position) % 8 : palette->word(group_seed, position);
  const uint64_t place = mix(group_seed, position);
  const auto [known, is_new] = suited_words.try_emplace(place);
  if (is_new) known->second = suited_word(place, roles & ~ignored_roles, seed % 2 == 0);
  return known->second;
}

uint32_t Input::register_word(CellKey key, unsigned lane, Roles roles) const {
  const auto given = registers.find(key);
  if (given == registers.end()) return word(key, lane, roles);
  return given->second[lane < std::min<size_t>(given->second.size(), kMaxLanes) ? lane : 0];
}

uint32_t Input::memory_word(std::string_view space, uint64_t address, unsigned lane, Roles roles) const {
  if (!memory.empty()) {
    if (const auto given = memory.find({std::string(space), address}); given != memory.end())
      return given->second;
  }
  return word(address / 4, mix(hash_text(space) + lane, address / 64), roles);
}

}  // namespace remir
