#include <fmt/core.h>

#include <string>

#include "engine/match/registry.h"
#include "passes/r600/schedule/program.h"
#include "targets/r600/frame.h"
#include "targets/r600/layout.h"

namespace remir::r600 {
namespace {

[[noreturn]] void refuse(const Function& function, std::string_view where, const std::string& what) {
  throw InputError(function.file(), where, fmt::format("cannot compile '{}': {}", function.name(), what));
}

void require_straight_line(const Function& function) {
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      const bool is_return = instr->opcode == "RETURN";
      if ((instr->is(kBranch | kTerminator | kPhi) && !is_return) || is_predicated(*instr) ||
          instr->opcode.starts_with("PRED_")) {
        refuse(function, instr->source,
               fmt::format("{} is control flow, which is not supported", instr->opcode));
      }
    }
  }
  if (function.blocks().size() != 1) {
    refuse(function, function.source().substr(0, 3),
           fmt::format("it has {} blocks, and control flow is not supported", function.blocks().size()));
  }
  if (function.subtarget().attribute("has_trans_slot") == nullptr) {
    refuse(function, function.source().substr(0, 3), "groups differ between CPUs; name one with --mcpu");
  }
}

// Register assignment keeps clear of the stack's cells, and knows of no others.
void require_cells_in_frame(const Function& function) {
  const int64_t end = frame_end(function);
  if (end > kUsableGprCount) {
    refuse(function, function.source().substr(0, 3),
           fmt::format("its stack needs {} registers, and there are {}", end, kUsableGprCount));
  }
  bool has_virtual_registers = false;
  const Instr* outside = nullptr;
  for (const Instr* instr = function.blocks()[0]->first; instr != nullptr; instr = instr->next) {
    for (const Operand& operand : instr->operands) has_virtual_registers |= operand.is_virtual();
    const auto access = cell_access(*instr);
    if (!access) continue;
    if (names_its_cells(*instr)) {
      refuse(function, instr->source,
             "cells in virtual registers cannot be assigned; leave out r600-lower-indirect-ssa");
    }
    const bool is_in_frame = access->address == nullptr
                                 ? access->base.index >= kFirstCell && access->base.index < end
                                 : end > kFirstCell;
    if (outside == nullptr && (access->base.channel != 0 || !is_in_frame)) outside = instr;
  }
  if (outside != nullptr && has_virtual_registers) {
    refuse(function, outside->source, "this accesses a register outside the stack's cells");
  }
}

void check_kernel(Function& function, PassRun& /*run*/) {
  if (is_scheduled(function)) return;
  require_straight_line(function);
  require_cells_in_frame(function);
}

void form_clauses(Function& function, PassRun& run) {
  if (is_scheduled(function) || run.rewrites_left == 0) return;
  require_straight_line(function);
  schedule_program(function);
}

}  // namespace

void add_scheduling(Registry& registry) {
  registry.add({"r600-check-kernel", "Fails for a kernel with control flow or with cells outside its stack.",
                "r600", check_kernel});
  registry.add({"r600-form-clauses", "Packs one block into groups and clauses under a control-flow program.",
                "r600", form_clauses});
}

}  // namespace remir::r600
