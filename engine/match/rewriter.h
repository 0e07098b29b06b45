#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/analysis/physical_registers.h"
#include "engine/match/cells.h"
#include "engine/match/extern_analysis.h"
#include "engine/match/pass.h"
#include "engine/match/step.h"
#include "engine/mir/target_hooks.h"

namespace remir {

class Dominators;
class OperandIndex;
class Timing;

// What the steps of a pass know about one function. Each analysis is made when it is first asked for.
class Rewriter {
 public:
  Rewriter(Function& function, PassRun& run);
  ~Rewriter();

  void begin_step(const Step& step);

  PhysicalRegisters& physical();
  OperandIndex& operand_index();
  // Whether every path to `second` passes `first` before it.
  bool precedes(const Instr& first, const Instr& second);
  bool may_be_in_cycle(const Block& block);
  void forget_edges();
  // On entry, by its place in Description::mode_fields.
  std::optional<bool> mode_field(int index);
  // As the function was when a rule first asked.
  bool is_allocated() {
    if (!is_allocated_) is_allocated_ = !function.has_virtual_operands();
    return *is_allocated_;
  }
  bool is_ssa() {
    if (!is_ssa_) is_ssa_ = function.field("isSSA") != "false";
    return *is_ssa_;
  }
  // Allocated and without a COPY, so the pass that expands copies and other pseudos may have run.
  bool may_be_expanded();
  // See find_carried_registers.
  bool is_carried(Reg virtual_reg) const {
    return virtual_reg.index() < carried_.size() && carried_[virtual_reg.index()];
  }
  // Of the function as it stands. Null before allocation, and if the target has no model.
  Timing* timing();
  // Null if nothing supplies it.
  ExternAnalysis* analysis(std::string_view name);

  // A generic register keeps its bank here once it has a class.
  std::string_view bank_of(Reg reg) const;
  bool is_banked(Reg virtual_reg) const;
  void give_class(Reg reg, ClassId reg_class);

  // Puts a copy with other operands in its place, which strategies take for the same instruction.
  Instr& touch_up(Instr& instr, std::span<const Operand> operands, uint32_t dropped_flags = 0);
  // What `instr` has been touched up to; null if it is gone.
  Instr* current(Instr* instr) const {
    return instr == nullptr || instr->block != nullptr ? instr : successor_of(instr);
  }
  void clear_kills(Reg reg);
  // Makes each of `users` read `to`, which is a register or an immediate, in place of `from`.
  void redirect(const std::vector<Instr*>& users, Reg from, const Operand& to);
  void roll_back(Function::Checkpoint to);

  // "line 40", for messages.
  std::string line_of(const Instr& instr) const;

  Function& function;
  PassRun& run;
  const Description& description;
  const TargetHooks& hooks;
  const Step* step = nullptr;
  Cells cells;
  // For a fixpoint. The first is set by whatever looks past an instruction and its operands' producers, the
  // second by a change that may bear on any instruction.
  bool has_looked_far = false;
  bool has_changed_class = false;
  Reg counted;  // a virtual register whose number of users was asked for; a second one is a look far

 private:
  Instr* successor_of(Instr* instr) const;
  NameId generic_bank(Reg reg) const {
    return reg.index() < generic_banks_.size() ? generic_banks_[reg.index()] : 0;
  }

  std::unique_ptr<PhysicalRegisters> physical_;
  std::unique_ptr<OperandIndex> operand_index_;
  std::unique_ptr<Dominators> dominators_;
  std::unique_ptr<Timing> timing_;
  std::vector<bool> carried_;
  std::vector<int> back_edges_over_;
  std::array<std::optional<std::optional<bool>>, kMaxModeFields> mode_fields_;
  std::optional<bool> is_ssa_, is_allocated_, may_be_expanded_;
  bool is_timeless_ = false;
  std::map<std::string_view, std::unique_ptr<ExternAnalysis>> analyses_;
  std::vector<NameId> generic_banks_;  // by register; 0 if it had none
  std::unordered_map<Instr*, Instr*> touched_up_;
  std::vector<bool> kills_cleared_;
};

}  // namespace remir
