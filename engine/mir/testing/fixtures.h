#pragma once

#include <string>
#include <string_view>

#include "engine/mir/snippet.h"
#include "targets/targets.h"

namespace remir::testing {

inline Snippet snippet(std::string_view text, const std::string& triple = "amdgcn--",
                       const std::string& cpu = "gfx900") {
  return {text, {.target = {all_targets(), triple, cpu}}};
}

// Counted through all blocks, from 0.
inline Instr& instr_at(const Function& function, size_t index) {
  for (const Block* block : function.blocks()) {
    for (Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      if (index-- == 0) return *instr;
    }
  }
  throw InputError("the function has too few instructions");
}

inline Reg physical(const Function& function, std::string_view name) {
  return {function.description().find_register(name).value()};
}

}  // namespace remir::testing
