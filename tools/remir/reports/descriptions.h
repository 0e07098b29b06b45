#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/target/description.h"

// What `remir describe` says. An empty `only_target` stands for all.
namespace remir {

// Of an opcode, a built-in, an attribute, a register class, a bank or a target; empty if it is none of them.
std::string describe_name(std::string_view name, std::string_view only_target);
std::string describe_operand(const Description& description, const OpcodeInfo& opcode, size_t index);
// The opcodes, then the built-ins, then the classes.
std::vector<std::string_view> described_names(std::string_view only_target);

// "source f32".
std::string kind_of(const OperandInfo& operand);
// LLVM derives the other classes from these.
bool is_declared(const ClassInfo& info);

}  // namespace remir
