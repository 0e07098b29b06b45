#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "engine/mir/function.h"

namespace remir {

class TextBuilder;

// As llc prints it, without indentation or line ending. `instr` may be in no block.
std::string print_instr(const Function& function, const Instr& instr);
void append_instr(const Function& function, const Instr& instr, TextBuilder& out);
// The same, with `numbers[i]` for the name of virtual register i and with every type spelled out.
std::string print_instr_renamed(const Function& function, const Instr& instr,
                                std::span<const uint32_t> numbers);
// Where the instruction's text spells this name, for a message; or else all of that text.
std::string_view place_of(const Instr& instr, std::string_view name);
// The value alone, without flags or class: `%5.sub0`, `@g + 4`.
std::string print_operand(const Function& function, const Operand& operand);

// Appends the function's document. What no change touched is copied byte for byte, unless `reprint` asks
// for every instruction to be printed from the model.
void print_function(const Function& function, bool reprint, std::string& out);

}  // namespace remir
