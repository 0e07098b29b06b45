#pragma once

#include <cstdint>
#include <vector>

#include "engine/mir/function.h"

namespace remir {

enum class Access : uint8_t {
  kRead,
  kWrite,      // perhaps only in part, or only sometimes
  kOverwrite,  // surely, so that the old value is gone
};

// What an instruction may touch: a physical register by its number, or one of these.
using Resource = uint32_t;
inline constexpr Resource kMemory = UINT32_MAX;
inline constexpr Resource kAnyRegister = UINT32_MAX - 1;
inline constexpr Resource kAnyReservedRegister = UINT32_MAX - 2;

// Whether the description has it, and so tells what it aliases.
bool is_described(const Function& function, Reg reg);
bool is_reserved(const Function& function, Reg reg);

// Appends what `instr` accesses in this way, with what its opcode implies and MIR leaves out. There may be
// repeats.
void list_effects(const Function& function, const Instr& instr, Access access,
                  std::vector<Resource>& resources);

}  // namespace remir
