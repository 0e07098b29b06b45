#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/target/target.h"

namespace remir::prove {

// A generic type, or with no `text` only a size.
struct RegisterType {
  std::string text;
  unsigned bits = 0;
  unsigned elements = 1;
  int address_space = -1;
  bool is_lane_mask = false;  // an s1 that is one bit for each lane

  bool is_generic() const { return !text.empty(); }
  unsigned element_bits() const { return bits / elements; }
};

// Bit i stands for type i.
using TypeSet = uint64_t;
using TypeTest = std::function<bool(const RegisterType&)>;

// The types that a proof covers.
std::vector<RegisterType> register_types(const Target& target);

// The bank whose registers are lane masks; empty if the target has none.
std::string_view lane_mask_bank(const Description& description);

// A letter for each operand of a generic opcode, the last one repeating; empty if its types are not known.
// Operands with one letter have one type. `-` is no register.
std::string_view type_letters(std::string_view opcode);
bool suits_letter(char letter, const RegisterType& type);
// What LLVM's verifier asks of the result's and the first source's types, where their letters differ.
bool are_related(std::string_view opcode, const RegisterType& result, const RegisterType& source);

}  // namespace remir::prove
