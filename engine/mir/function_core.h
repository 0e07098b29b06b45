#pragma once

#include <memory_resource>
#include <vector>

#include "engine/base/arena.h"
#include "engine/mir/name_table.h"
#include "engine/mir/virtual_register.h"
#include "engine/target/target.h"

namespace remir {

// The part of a function's state that every attempt of a rule reads, so that Function can answer inline.
struct FunctionCore {
  // A change to an instruction or, if `instr` is null, the last of State::restorers.
  struct Undo {
    Instr* instr = nullptr;
    Block* erased_from = nullptr;  // null if it was inserted
    Instr* before = nullptr;
    uint32_t line = 0;
  };

  VirtualRegister& operator[](Reg reg) const { return *registers[reg.index()]; }

  Arena arena;
  Subtarget subtarget;
  NameTable names{arena};
  std::pmr::vector<VirtualRegister*> registers{&arena};
  std::pmr::vector<Block*> blocks{&arena};
  std::vector<Undo> journal;
  uint32_t instr_count = 0, debug_instr_count = 0, mention_count = 0;
};

}  // namespace remir
