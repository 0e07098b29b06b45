#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/analysis/effects.h"
#include "tools/remir/reduce/mending.h"

namespace remir::reduce {
namespace {

// Follows the values of the registers that are not reserved through one block.
class BlockMender {
 public:
  BlockMender(Body& body, BodyBlock& block) : body_(body), function_(body.function), block_(block) {}

  // Returns whether the block has more live-ins now.
  bool mend() {
    const size_t live_in_count = block_.live_ins.size();
    for (const LiveIn& live_in : block_.live_ins) set(live_in.reg, {.has_value = true});
    for (BodyLine& line : block_.lines) {
      if (!line.instr.is_debug) line.is_dropped ? pass_over(line) : visit(line);
      has_called_ |= !line.is_dropped && line.instr.is(kCall);
    }
    for (const Function::Edge& edge : block_.edges) {
      for (const LiveIn& live_in : std::vector(body_.blocks[edge.to->index].live_ins)) supply(live_in.reg);
    }
    return block_.live_ins.size() != live_in_count;
  }

 private:
  struct Unit {
    bool has_value = false;
    bool is_clobbered = false;    // its write after a call was dropped
    bool is_computed = false;     // by a line that stays
    Operand* ended_by = nullptr;  // whose flag says that the value is not read again
  };

  bool is_followed(Reg reg) const {
    return reg.is_physical() && is_described(function_, reg) && !is_reserved(function_, reg);
  }
  const Table<uint16_t>& units_of(Reg reg) const { return function_.description().registers[reg.id].units; }
  bool has_any(Reg reg, bool Unit::* fact) {
    return std::ranges::any_of(units_of(reg), [&](uint16_t unit) { return units_[unit].*fact; });
  }
  void set(Reg reg, const Unit& state) {
    if (!is_followed(reg)) return;
    for (const uint16_t unit : units_of(reg)) units_[unit] = state;
  }

  void pass_over(const BodyLine& line) {
    for (const Operand& operand : line.operands) {
      if (!operand.is_use() || !is_followed(operand.reg) || !has_any(operand.reg, &Unit::is_computed))
        continue;
      if (!function_.has_virtual_operands()) outputs_.push_back(operand.reg);
    }
    for (const Operand& operand : line.operands) {
      if (operand.is_def() && has_called_) set(operand.reg, {.is_clobbered = true});
    }
  }

  void add_outputs(BodyLine& exit) {
    for (const Reg reg : std::exchange(outputs_, {})) {
      if (has_called_ || std::ranges::count(exit.operands, reg, &Operand::reg) != 0) continue;
      exit.operands.push_back(Operand::use(reg));
      exit.operands.back().flags = Operand::kImplicit;
    }
  }

  void visit(BodyLine& line) {
    if (line.is_return()) add_outputs(line);
    for (Operand& operand : line.operands) {
      if (operand.is_use() && !operand.has(Operand::kUndef) && !supply(operand.reg))
        operand.flags = (operand.flags & ~Operand::kKilled) | Operand::kUndef;
    }
    for (Operand& operand : line.operands) {
      if (!operand.is_use() || !operand.has(Operand::kKilled) || !is_followed(operand.reg)) continue;
      for (const uint16_t unit : units_of(operand.reg)) units_[unit].ended_by = &operand;
    }
    for (Operand& operand : line.operands) {
      if (!operand.is_def()) continue;
      set(operand.reg, {.has_value = true,
                        .is_computed = true,
                        .ended_by = operand.has(Operand::kDead) ? &operand : nullptr});
    }
  }

  // Returns whether the register has a value here, or could be given one.
  bool supply(Reg reg) {
    if (!is_followed(reg)) return true;
    if (has_any(reg, &Unit::has_value)) {
      for (const uint16_t unit : units_of(reg)) {
        if (Operand* last = std::exchange(units_[unit].ended_by, nullptr))
          last->flags &= ~(Operand::kKilled | Operand::kDead);
      }
      return true;
    }
    // Before allocation, llc takes live-ins only on entry.
    if (has_any(reg, &Unit::is_clobbered) || (block_.source->index != 0 && function_.has_virtual_operands()))
      return false;
    block_.live_ins.push_back({reg});
    set(reg, {.has_value = true});
    return true;
  }

  Body& body_;
  const Function& function_;
  BodyBlock& block_;
  std::unordered_map<uint16_t, Unit> units_;
  std::vector<Reg> outputs_;
  bool has_called_ = false;
};

}  // namespace

void mend_physical_registers(Body& body) {
  for (bool goes_on = body.function.tracks_liveness(); std::exchange(goes_on, false);) {
    for (BodyBlock& block : std::views::reverse(body.blocks)) {
      if (!block.is_dropped) goes_on |= BlockMender(body, block).mend();
    }
  }
}

}  // namespace remir::reduce
