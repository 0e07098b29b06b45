// Reads against definitions and live-ins.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/analysis/dominators.h"
#include "engine/analysis/effects.h"
#include "engine/analysis/ssa.h"
#include "engine/mir/target_hooks.h"
#include "engine/validate/faults.h"

namespace remir {
namespace {

class RegisterCheck {
 public:
  explicit RegisterCheck(Faults& faults)
      : faults_(faults),
        function_(faults.function),
        registers_(function_.description().registers),
        is_ssa_(is_in_ssa(function_)),
        is_tracked_(function_.tracks_liveness()),
        valued_in_(function_.description().unit_count) {}

  void check(const Block& block) {
    block_ = block.index + 1;
    for (const LiveIn& live_in : block.live_ins) give_value(live_in.reg);
    for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
      if (instr->is_debug) continue;
      bool writes_physical = false;
      for (const Operand& operand : instr->operands) {
        if (!operand.is_reg()) continue;
        if (operand.is_def()) {
          operand.reg.is_virtual() ? check_definition(*instr, operand) : void(writes_physical = true);
        } else if (!operand.has(Operand::kUndef)) {
          operand.reg.is_virtual() ? check_virtual_read(*instr, operand)
                                   : check_physical_read(*instr, operand);
        }
      }
      for (const Operand& operand : writes_physical ? instr->operands : std::span<Operand>()) {
        if (operand.is_def()) give_value(operand.reg);
      }
    }
  }

 private:
  void give_value(Reg reg) {
    if (!is_described(function_, reg)) return;
    for (const uint16_t unit : registers_[reg.id].units) valued_in_[unit] = block_;
  }

  // A part is enough, as for LLVM. What the caller keeps has a value throughout, listed or not.
  void check_physical_read(const Instr& instr, const Operand& read) {
    const Reg reg = read.reg;
    if (reg == Reg{} || !is_tracked_ || reg.id >= registers_.size() || registers_[reg.id].is_reserved ||
        has_any_value(reg) || is_reserved(function_, reg) || !is_scratch(function_, reg.id))
      return;
    // The operand of an indirect access is only where its range starts.
    std::vector<Reg> hidden_defs, hidden_uses;
    if (instr.info != nullptr)
      function_.subtarget().target->hooks.hidden_effects(function_, instr, hidden_defs, hidden_uses);
    const auto is_its_tuple = [&](const Operand& whole) {
      return whole.is_use() && is_described(function_, whole.reg) &&
             function_.description().covers(whole.reg.id, reg.id) && whole.reg != reg;
    };
    // A bundle reads a register of which its first members write a part.
    const auto writes_part = [&](const Operand& part) {
      return part.is_def() && overlap(function_.description(), part.reg, reg) && part.reg != reg;
    };
    if (instr.is(Common::kBundle) && std::ranges::any_of(instr.operands, writes_part)) return;
    if (!hidden_uses.empty() || std::ranges::any_of(instr.implicit_operands(), is_its_tuple)) return;
    faults_.add(instr, read,
                fmt::format("{} is read, but bb.{} does not list it as live in or write it before",
                            function_.register_name(reg), instr.block->number));
    give_value(reg);
  }

  bool has_any_value(Reg reg) const {
    return std::ranges::any_of(registers_[reg.id].units,
                               [&](uint16_t unit) { return valued_in_[unit] == block_; });
  }

  void check_definition(const Instr& instr, const Operand& result) {
    if (!is_ssa_ || (function_.def_count(result.reg) == 1 && result.subreg == 0) ||
        (result.subreg == 0 && function_.any_def(result.reg) == &instr))
      return;
    faults_.add(
        instr, result,
        fmt::format("{} is defined {}, but the function is in SSA form", function_.register_name(result.reg),
                    result.subreg == 0 ? "a second time" : "in part"));
  }

  void check_virtual_read(const Instr& instr, const Operand& read) {
    const bool is_fragment = faults_.scrutiny == Scrutiny::kFragment;
    if (function_.def_count(read.reg) == 0) {
      if (!is_fragment)
        faults_.add(instr, read,
                    fmt::format("{} is read but never defined", function_.register_name(read.reg)));
      return;
    }
    const Instr* def = is_ssa_ ? function_.only_def(read.reg) : nullptr;
    // What only a copy of itself defines is an input too.
    if (def == nullptr || (is_fragment && def == &instr && instr.is(kMove))) return;
    const bool is_incoming = instr.is(kPhi) && &read < &instr.operands[instr.explicit_count - 1];
    const Block& place = is_incoming ? *function_.block_numbered((&read)[1].value) : *instr.block;
    if (def->block == &place ? is_incoming || def->order < instr.order : def->block->index == 0) return;
    if (!dominators_) dominators_.emplace(function_);
    if (!dominators_->is_reachable(place) ||
        (def->block != &place && dominators_->dominates(*def->block, place)))
      return;
    faults_.add(
        instr, read,
        fmt::format("{} is read {}", function_.register_name(read.reg),
                    def->block == &place ? "before it is defined"
                                         : fmt::format("on a path that does not pass its definition in bb.{}",
                                                       def->block->number)));
  }

  Faults& faults_;
  const Function& function_;
  const Table<RegisterInfo>& registers_;
  bool is_ssa_, is_tracked_;
  std::optional<Dominators> dominators_;
  uint32_t block_ = 0;               // the one at hand, from 1
  std::vector<uint32_t> valued_in_;  // by unit, the last block that gave it a value
};

}  // namespace

void check_registers(Faults& faults) {
  RegisterCheck check(faults);
  for (const Block* block : faults.function.blocks()) check.check(*block);
}

}  // namespace remir
