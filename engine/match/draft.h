#pragma once

#include <algorithm>
#include <vector>

#include "engine/mir/instr.h"

namespace remir {

// An instruction that a rule is building. It enters the function only if the whole rewrite passes its checks.
struct Draft {
  // How an operand came to be there.
  struct Slot {
    Instr* reader = nullptr;  // the matched instruction at which its value was taken
    Instr* writer = nullptr;  // the matched instruction whose result the rule means by it
    bool is_filled = false;
    bool is_new = false;           // not simply kept from the edited instruction
    bool is_stated = false;        // the rule wrote it, or keeps it by an edit: it is no mere side effect
    bool is_set = false;           // this emit line gave it
    bool keeps_modifiers = false;  // the value's own neg and abs go under those that are there
    bool neg = false;
    bool abs = false;
    bool overwrites = false;
  };

  // Its operands are `operands`, once `sync` has run.
  Instr instr;
  std::vector<Operand> operands;
  std::vector<Slot> slots;
  Instr* edited = nullptr;
  size_t matched = 0;  // of `edited`, in Match::instrs
  uint32_t stated_flags = 0;
  int next_result = 0;
  int next_use = 0;
  bool has_memory = false;
  bool is_repair = false;
  bool forwards = false;  // a COPY that may be left out by giving its users the source

  // `instr` is left for the next start to set.
  void clear() {
    operands.clear();
    slots.clear();
    edited = nullptr;
    matched = stated_flags = next_result = next_use = 0;
    has_memory = is_repair = forwards = false;
  }
  bool is_unchanged() const {
    return edited != nullptr && edited->info == instr.info && std::ranges::none_of(slots, &Slot::is_new);
  }
  void sync() { instr.operands = operands; }
  void insert(size_t index, const Operand& operand, const Slot& slot) {
    operands.insert(operands.begin() + index, operand);
    slots.insert(slots.begin() + index, slot);
    sync();
  }
};

}  // namespace remir
