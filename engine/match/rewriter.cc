#include "engine/match/rewriter.h"

#include <algorithm>
#include <numeric>

#include "engine/analysis/dominators.h"
#include "engine/analysis/ssa.h"
#include "engine/analysis/timing.h"
#include "engine/match/peers.h"

namespace remir {

Rewriter::Rewriter(Function& function, PassRun& run)
    : function(function),
      run(run),
      description(function.description()),
      hooks(function.subtarget().target->hooks),
      carried_(find_carried_registers(function)) {}

Rewriter::~Rewriter() = default;

void Rewriter::begin_step(const Step& next) {
  step = &next;
  analyses_.clear();
  touched_up_.clear();
}

PhysicalRegisters& Rewriter::physical() {
  has_looked_far = true;
  if (!physical_) physical_ = std::make_unique<PhysicalRegisters>(function);
  return *physical_;
}

OperandIndex& Rewriter::operand_index() {
  if (!operand_index_) operand_index_ = std::make_unique<OperandIndex>(*this);
  return *operand_index_;
}

bool Rewriter::precedes(const Instr& first, const Instr& second) {
  if (first.block == second.block) return first.order < second.order;
  if (!dominators_) dominators_ = std::make_unique<Dominators>(function);
  return dominators_->dominates(*first.block, *second.block);
}

// A cycle through a block has an edge from it or below it to it or above it.
void Rewriter::forget_edges() {
  dominators_.reset();
  back_edges_over_.clear();
}

bool Rewriter::may_be_in_cycle(const Block& block) {
  if (back_edges_over_.empty()) {
    back_edges_over_.resize(function.blocks().size() + 1);
    for (const Block* from : function.blocks()) {
      for (const Block* to : from->successors) {
        if (to->index > from->index) continue;
        ++back_edges_over_[to->index];
        --back_edges_over_[from->index + 1];
      }
    }
    std::partial_sum(back_edges_over_.begin(), back_edges_over_.end(), back_edges_over_.begin());
  }
  return back_edges_over_[block.index] != 0;
}

std::optional<bool> Rewriter::mode_field(int index) {
  if (!mode_fields_[index])
    mode_fields_[index].emplace(mode_on_entry(function, description.mode_fields[index]));
  return *mode_fields_[index];
}

bool Rewriter::may_be_expanded() {
  const auto has_copy = [](const Block* block) {
    const Instr* instr = block->first;
    while (instr != nullptr && (instr->info == nullptr || !instr->is(Common::kCopy))) instr = instr->next;
    return instr != nullptr;
  };
  if (!may_be_expanded_)
    may_be_expanded_ = is_allocated() && std::ranges::none_of(function.blocks(), has_copy);
  return *may_be_expanded_;
}

Timing* Rewriter::timing() {
  if (is_timeless_) return nullptr;
  if (!timing_ || !timing_->is_current()) {
    timing_ = is_allocated() ? Timing::of(function) : nullptr;
    is_timeless_ = !timing_;
  }
  has_looked_far |= !is_timeless_;
  return timing_.get();
}

ExternAnalysis* Rewriter::analysis(std::string_view name) {
  has_looked_far = true;
  std::unique_ptr<ExternAnalysis>& made = analyses_[name];
  if (!made && run.registry != nullptr && run.registry->externs.contains(name))
    made = run.registry->externs.at(name)(function);
  return made.get();
}

std::string_view Rewriter::bank_of(Reg reg) const {
  ClassId reg_class = kNoClass;
  if (reg.is_virtual()) {
    const RegisterKind& kind = function.kind(reg);
    if (kind.reg_class == kNoClass) return function.text(kind.name);
    if (const NameId bank = generic_bank(reg)) return function.text(bank);
    reg_class = kind.reg_class;
  } else if (reg.id < description.registers.size()) {
    reg_class = description.registers[reg.id].smallest_class;
  }
  return reg_class == kNoClass ? "" : description.classes[reg_class].bank.view();
}

bool Rewriter::is_banked(Reg virtual_reg) const {
  const RegisterKind& kind = function.kind(virtual_reg);
  return kind.reg_class == kNoClass ? function.text(kind.name) != "_" : generic_bank(virtual_reg) != 0;
}

void Rewriter::give_class(Reg reg, ClassId reg_class) {
  const RegisterKind old = function.kind(reg);
  if (old.reg_class == reg_class) return;
  has_changed_class = true;
  if (old.reg_class == kNoClass && function.text(old.name) != "_") {
    if (reg.index() >= generic_banks_.size()) generic_banks_.resize(function.register_count());
    generic_banks_[reg.index()] = old.name;
  }
  RegisterKind kind = function.kind_of_class(reg_class);
  kind.type = old.type;
  function.set_kind(reg, kind);
}

Instr& Rewriter::touch_up(Instr& instr, std::span<const Operand> operands, uint32_t dropped_flags) {
  Instr& copy = function.make(instr, operands);
  copy.flags &= ~dropped_flags;
  function.replace(instr, copy);
  touched_up_[&instr] = &copy;
  return copy;
}

Instr* Rewriter::successor_of(Instr* instr) const {
  while (instr != nullptr && instr->block == nullptr) {
    const auto found = touched_up_.find(instr);
    instr = found == touched_up_.end() ? nullptr : found->second;
  }
  return instr;
}

void Rewriter::clear_kills(Reg reg) {
  if (!function.may_be_killed(reg)) return;
  kills_cleared_.resize(function.register_count());
  if (kills_cleared_[reg.index()]) return;
  kills_cleared_[reg.index()] = true;
  const auto kills = [&](const Operand& operand) {
    return operand.reg == reg && operand.has(Operand::kKilled);
  };
  for (Instr* user : function.users(reg)) {
    if (std::ranges::none_of(user->operands, kills)) continue;
    std::vector<Operand> operands(user->operands.begin(), user->operands.end());
    for (Operand& operand : operands) {
      if (kills(operand)) operand.flags &= ~Operand::kKilled;
    }
    touch_up(*user, operands);
  }
}

void Rewriter::redirect(const std::vector<Instr*>& users, Reg from, const Operand& to) {
  for (Instr* user : users) {
    std::vector<Operand> operands(user->operands.begin(), user->operands.end());
    for (Operand& operand : operands) {
      if (!operand.is_use() || operand.reg != from) continue;
      if (!to.is_reg()) {
        operand = operand.subreg == 0 ? to : Operand::use({});
        continue;
      }
      operand.reg = to.reg;
      operand.flags &= ~Operand::kKilled;
      if (to.reg == Reg{}) operand.subreg = 0;
    }
    touch_up(*user, operands);
  }
}

void Rewriter::roll_back(Function::Checkpoint to) {
  function.roll_back(to);
  kills_cleared_.clear();
  if (timing_ && !timing_->is_current()) timing_.reset();
}

std::string Rewriter::line_of(const Instr& instr) const {
  if (!function.file().contains(instr.source.begin())) return "a new line";
  // In a test, that is a line of the rule file.
  const auto [file, where] = function.file().original(instr.source);
  if (!file->contains(where.begin())) return "a new line";
  return "line " + std::to_string(file->position(where.begin()).line);
}

}  // namespace remir
