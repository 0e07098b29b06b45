#pragma once

#include <cstdint>
#include <string_view>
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
inline bool is_described(const Description& description, Reg reg) {
  return reg.id < description.registers.size();
}
inline bool is_described(const Function& function, Reg reg) {
  return function.subtarget().target != nullptr && is_described(function.description(), reg);
}
bool is_reserved(const Function& function, Reg reg);
// Whether the function may overwrite it unsaved: by its convention, and by its own `calleeSavedRegisters`.
bool is_scratch(const Function& function, PhysRegId reg);
// Whether what follows this return or tail call counts on its value, though no operand says so.
bool is_kept_for_caller(const Function& function, const Instr& exit, PhysRegId reg);
// Whether the function's header names, under this key, a register that overlaps `reg`.
bool is_named_in_header(const Function& function, std::string_view path, PhysRegId reg);

// What the instruction writes of one of its results. $noreg if the operand only keeps LLVM's books, as does
// the `implicit-def` of a whole tuple beside a write of one part.
Reg really_written(const Function& function, const Instr& instr, const Operand& result);
bool really_writes(const Function& function, const Instr& instr, Reg reg);  // any part of it

// Whether an access to the first may be one to the second, which is memory or a register.
bool may_touch(const Function& function, Resource accessed, Resource asked);

// Appends what `instr` accesses in this way, with what its opcode implies and MIR leaves out. There may be
// repeats.
void list_effects(const Function& function, const Instr& instr, Access access,
                  std::vector<Resource>& resources);

}  // namespace remir
