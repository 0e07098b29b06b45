#pragma once

#include <string_view>

#include "engine/mir/function.h"
#include "engine/mir/header.h"

// What points at an instruction from elsewhere: symbols, debug numbers, and keys such as `callSites`.
namespace remir {

// The parts of Instr::annotations, each as written or empty.
struct Annotations {
  Annotations(const Function& function, NameId id);
  NameId joined(Function& function) const;
  bool has_symbol() const { return !symbol_before.empty() || !symbol_after.empty(); }

  std::string_view symbol_before, symbol_after, others;
};

// A `debug-instr-number` that nothing in the function has or refers to.
NameId new_debug_number(Function& function);

// An operand, as `DBG_INSTR_REF` names it.
struct DebugValue {
  NameId number;
  size_t operand;
};
// Adds an item to `debugValueSubstitutions`. It can be rolled back.
void substitute_debug_value(Function& function, DebugValue from, DebugValue to);

// Edits `header`, a copy of the function's, to agree with where the instructions now are.
void update_instr_references(const Function& function, Header& header);

}  // namespace remir
