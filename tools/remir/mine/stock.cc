#include "tools/remir/mine/stock.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "tools/remir/mine/rule_text.h"

namespace remir::mine {
namespace {

using Word = uint32_t;

Word shifted_left(Word value, Word count) { return count < 32 ? value << count : 0; }
Word shifted_right(Word value, Word count) { return count < 32 ? value >> count : 0; }
bool is_low_mask(Word value) { return value != 0 && (value & (value + 1)) == 0; }

// In these texts A and B are constants, and Z is an input's known zeros.
template <class Result>
struct Entry {
  std::string_view text;
  Result (*apply)(Word a, Word b);
  std::string_view label;
  bool commutes = false;
};

constexpr std::array<Entry<Word>, 10> kOfOne{{
    {"A", [](Word a, Word) { return a; }},
    {"~A", [](Word a, Word) { return ~a; }},
    {"-A", [](Word a, Word) { return -a; }},
    {"A + 1", [](Word a, Word) { return a + 1; }},
    {"A - 1", [](Word a, Word) { return a - 1; }},
    {"32 - A", [](Word a, Word) { return 32 - a; }},
    {"popcount(A)", [](Word a, Word) -> Word { return std::popcount(a); }},
    {"trailing_zeros(A)", [](Word a, Word) -> Word { return std::countr_zero(a); }},
    {"zext(1, 32) << A", [](Word a, Word) { return shifted_left(1, a); }},
    {"(zext(1, 32) << A) - 1", [](Word a, Word) { return shifted_left(1, a) - 1; }},
}};

constexpr std::array<Entry<Word>, 11> kOfTwo{{
    {"A & B", [](Word a, Word b) { return a & b; }, "", true},
    {"A | B", [](Word a, Word b) { return a | b; }, "", true},
    {"A ^ B", [](Word a, Word b) { return a ^ b; }, "", true},
    {"A + B", [](Word a, Word b) { return a + b; }, "", true},
    {"A - B", [](Word a, Word b) { return a - b; }},
    {"A * B", [](Word a, Word b) { return a * b; }, "", true},
    {"A & ~B", [](Word a, Word b) { return a & ~b; }},
    {"A << B", shifted_left},
    {"A >> B", shifted_right},
    {"popcount(A >> B)", [](Word a, Word b) -> Word { return std::popcount(shifted_right(a, b)); }},
    {"A | B << 16", [](Word a, Word b) { return a | b << 16; }},
}};

constexpr std::array<Entry<bool>, 6> kAboutOne{{
    {"A < 32", [](Word a, Word) { return a < 32; }, "small"},
    {"A != 0", [](Word a, Word) { return a != 0; }, "not_zero"},
    {"is_mask(A)", [](Word a, Word) { return is_low_mask(a); }, "low_bits"},
    {"is_pow2(A)", [](Word a, Word) { return std::has_single_bit(a); }, "one_bit"},
    {"A != -1", [](Word a, Word) { return a != UINT32_MAX; }, "not_all"},
    {"A < 1 << 23", [](Word a, Word) { return a < 1 << 23; }, "narrow"},
}};

constexpr std::array<Entry<bool>, 10> kAboutTwo{{
    {"A == B", [](Word a, Word b) { return a == b; }, "same", true},
    {"A != B", [](Word a, Word b) { return a != b; }, "differs", true},
    {"A <= B", [](Word a, Word b) { return a <= b; }, "ordered"},
    {"A & B == 0", [](Word a, Word b) { return (a & b) == 0; }, "apart", true},
    {"A & ~B == 0", [](Word a, Word b) { return (a & ~b) == 0; }, "within"},
    {"A == ~B", [](Word a, Word b) { return a == ~b; }, "opposite", true},
    {"unsigned(A) + unsigned(B) < 32", [](Word a, Word b) { return uint64_t{a} + b < 32; }, "in_word", true},
    {"unsigned(A) + unsigned(B) == 32", [](Word a, Word b) { return uint64_t{a} + b == 32; }, "whole_word",
     true},
    {"is_mask(A >> B)", [](Word a, Word b) { return is_low_mask(shifted_right(a, b)); }, "one_field"},
    {"A == zext(-1, 32) << B", [](Word a, Word b) { return a == shifted_left(UINT32_MAX, b); }, "high_bits"},
}};

constexpr std::array<Entry<bool>, 5> kAboutInput{{
    {"Z >> 31 == 1", [](Word z, Word) { return z >> 31 == 1; }, "not_negative"},
    {"Z >> 24 == 0xff", [](Word z, Word) { return z >> 24 == 0xff; }, "fits_24_bits"},
    {"Z >> 16 == 0xffff", [](Word z, Word) { return z >> 16 == 0xffff; }, "fits_16_bits"},
    {"Z >> 8 == 0xffffff", [](Word z, Word) { return z >> 8 == 0xffffff; }, "fits_8_bits"},
    {"Z | 1 == -1", [](Word z, Word) { return (z | 1) == UINT32_MAX; }, "one_or_zero"},
}};

constexpr std::array<Entry<bool>, 4> kAboutInputAndConstant{{
    {"Z | B == -1", [](Word z, Word b) { return (z | b) == UINT32_MAX; }, "no_other_bits"},
    {"B & ~Z == 0", [](Word z, Word b) { return (b & ~z) == 0; }, "none_of_the_bits"},
    {"~Z >> B == 0", [](Word z, Word b) { return shifted_right(~z, b) == 0; }, "only_bits_below"},
    {"~Z <= B", [](Word z, Word b) { return ~z <= b; }, "no_greater"},
}};

constexpr std::array<Entry<bool>, 1> kAboutTwoInputs{{
    {"Z | B == -1", [](Word z, Word b) { return (z | b) == UINT32_MAX; }, "no_common_bit", true},
}};

// A constant, or an input's known zeros.
struct Unknown {
  std::vector<uint64_t> Numbers::* list;
  size_t index;
  std::string text;
};
using Unknowns = std::vector<Unknown>;

Unknowns constants_of(const Shape& shape) {
  Unknowns all;
  for (size_t index = 0; index < shape.constant_bits.size(); ++index) {
    if (shape.constant_bits[index] == 32)
      all.push_back({&Numbers::constants, index, fmt::format("{{{}}}", index)});
  }
  return all;
}

Unknowns zeros_of(const Shape& shape) {
  Unknowns all;
  for (size_t index = 0; index < shape.inputs.size(); ++index) {
    if (shape.inputs[index].bits == 32 && !shape.inputs[index].is_mask)
      all.push_back({&Numbers::zeros, index, fmt::format("known_zeros({})", input_name(index))});
  }
  return all;
}

template <class Result, class Add>
void fill_in(const Entry<Result>& entry, const Unknown& a, const Unknown& b, Add add) {
  std::string text;
  for (const char letter : entry.text)
    text += letter == 'A' || letter == 'Z' ? a.text : letter == 'B' ? b.text : std::string(1, letter);
  add(entry.label, std::move(text), [apply = entry.apply, a, b](const Numbers& numbers) {
    return apply((numbers.*a.list)[a.index], (numbers.*b.list)[b.index]);
  });
}

void for_each_one(const auto& entries, const Unknowns& unknowns, auto add) {
  for (const auto& entry : entries) {
    for (const Unknown& a : unknowns) fill_in(entry, a, a, add);
  }
}

void for_each_two(const auto& entries, const Unknowns& firsts, const Unknowns& seconds, auto add) {
  for (const auto& entry : entries) {
    for (const Unknown& a : firsts) {
      for (const Unknown& b : seconds) {
        if (a.list != b.list || (entry.commutes ? a.index < b.index : a.index != b.index))
          fill_in(entry, a, b, add);
      }
    }
  }
}

}  // namespace

std::vector<Formula> formulas_for(const Shape& shape) {
  std::vector<Formula> all;
  const auto add = [&](std::string_view /*label*/, std::string text, const auto& value) {
    all.push_back({std::move(text), value});
  };
  const Unknowns constants = constants_of(shape);
  for_each_one(std::span(kOfOne).first(1), constants, add);
  for_each_two(kOfTwo, constants, constants, add);
  for_each_one(std::span(kOfOne).subspan(1), constants, add);
  return all;
}

std::vector<Condition> conditions_of(const Tree& tree) {
  std::vector<Condition> all;
  const auto add = [&](std::string_view label, std::string text, const auto& holds) {
    if (holds(tree.numbers)) all.push_back({std::string(label), std::move(text), holds});
  };
  const Unknowns constants = constants_of(tree.shape), zeros = zeros_of(tree.shape);
  for_each_one(kAboutOne, constants, add);
  for_each_two(kAboutTwo, constants, constants, add);
  for_each_one(kAboutInput, zeros, add);
  for_each_two(kAboutInputAndConstant, zeros, constants, add);
  for_each_two(kAboutTwoInputs, zeros, zeros, add);
  for (const Unknown& each : zeros) {
    const uint64_t known = tree.numbers.zeros[each.index];
    if (known == 0) continue;
    add("zeros", fmt::format("{0} & {1:#x} == {1:#x}", each.text, known),
        [known, index = each.index](const Numbers& numbers) {
          return (numbers.zeros[index] & known) == known;
        });
  }
  return all;
}

}  // namespace remir::mine
