#pragma once

#include <optional>
#include <span>

#include "engine/mir/target_hooks.h"

// An ALU source is spread over a register, a `sel` and the instruction's literal. Here it is one value.
namespace remir::r600 {

// As TargetHooks::read_source and write_source.
Operand read_source(const Instr& instr, int index);
std::optional<Illegal> write_source(const OpcodeInfo& opcode, std::span<Operand> operands, int index,
                                    const Operand& value);
// The limits on what the sources of one instruction may be.
std::optional<Illegal> check_sources(const Instr& instr);

// A literal as llc prints it: a number is sign-extended from 32 bits, and a symbol stays.
Operand literal_of(const Operand& value);

}  // namespace remir::r600
