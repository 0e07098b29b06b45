#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// IEEE numbers of 16, 32 and 64 bits as LLVM spells them.
namespace remir {

// The bit pattern of `1.5`, `0x3FF8000000000000` or `0xH3E00`; empty unless the format holds it exactly.
std::optional<uint64_t> parse_float_literal(std::string_view text, unsigned bits);
// With its type: `float 1.500000e+00`.
std::string print_float_literal(uint64_t pattern, unsigned bits);

}  // namespace remir
