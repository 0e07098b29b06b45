#include "engine/analysis/live_outs.h"

#include <algorithm>
#include <utility>

#include "engine/analysis/effects.h"
#include "engine/base/text.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

// Those of its register, less the parts that its lane mask leaves out.
std::vector<uint16_t> live_units(const Function& function, const LiveIn& live_in) {
  const Description& description = function.description();
  const RegisterInfo& whole = description.registers[live_in.reg.id];
  std::vector<uint16_t> units(whole.units.begin(), whole.units.end());
  const std::optional<uint64_t> mask = live_in.lane_mask.starts_with("0x")
                                           ? parse_number<uint64_t>(live_in.lane_mask.substr(2), 16)
                                           : std::nullopt;
  if (!mask) return units;
  for (const SubRegister& part : whole.parts) {
    const SubRegInfo& place = description.subregs[part.index];
    if (function.subtarget().target->hooks.is_in_lane_mask(*mask, place.offset, place.bits)) continue;
    for (const uint16_t unit : description.registers[part.reg].units) std::erase(units, unit);
  }
  return units;
}

}  // namespace

void LiveOuts::forget() {
  is_surveyed_ = false;
  units_.clear();
  needing_unknown_.clear();
}

// Returns whether that is news.
bool LiveOuts::note_read(const Block& block, std::span<const uint16_t> units) {
  bool is_news = false;
  for (const uint16_t number : units) {
    Unit& unit = units_[number];
    const bool is_settled = (!unit.overwriting.empty() && unit.overwriting.back() == block.index) ||
                            (!unit.needing.empty() && unit.needing.back() == &block);
    if (!is_settled) unit.needing.push_back(&block);
    is_news |= !is_settled;
  }
  return is_news;
}

void LiveOuts::survey(const Block& block) {
  const Table<RegisterInfo>& registers = function_.description().registers;
  const auto is_followed = [&](const Operand& operand) {
    return operand.is_physical() && is_described(function_, operand.reg) &&
           !registers[operand.reg.id].is_reserved;
  };
  for (const LiveIn& live_in : block.live_ins) {
    if (is_described(function_, live_in.reg)) {
      note_read(block, live_units(function_, live_in));
    } else {
      needing_unknown_.push_back(&block);
    }
  }
  for (const Instr* instr = block.first; instr != nullptr; instr = instr->next) {
    if (instr->is_debug) continue;
    for (const Operand& operand : instr->operands) {
      // A rewrite that the lists would allow is then an error, and not just declined.
      if (is_followed(operand) && !operand.has(Operand::kDef | Operand::kUndef) &&
          note_read(block,
                    {registers[operand.reg.id].units.begin(), registers[operand.reg.id].units.size()}) &&
          !block.predecessors.empty())
        function_.run_pending_check();
    }
    for (const Operand& operand : instr->operands) {
      if (!operand.is_def() || !is_followed(operand)) continue;
      for (const uint16_t number : registers[really_written(function_, *instr, operand).id].units) {
        std::vector<uint32_t>& overwriting = units_[number].overwriting;
        if (overwriting.empty() || overwriting.back() != block.index) overwriting.push_back(block.index);
      }
    }
  }
}

void LiveOuts::survey() {
  if (std::exchange(is_surveyed_, true)) return;
  for (const Block* block : function_.blocks()) survey(*block);
}

void LiveOuts::spread(Unit& unit) const {
  unit.leaving.resize(function_.blocks().size());
  std::vector<const Block*> work = unit.needing;
  work.insert(work.end(), needing_unknown_.begin(), needing_unknown_.end());
  while (!work.empty()) {
    const Block& entered = *work.back();
    work.pop_back();
    for (const Block* from : entered.predecessors) {
      if (unit.leaving[from->index]) continue;
      unit.leaving[from->index] = true;
      if (!std::ranges::binary_search(unit.overwriting, from->index)) work.push_back(from);
    }
  }
}

bool LiveOuts::leaves(const Block& block, uint16_t unit) {
  if (!is_tracked_ || block.successors.empty()) return !block.successors.empty();
  survey();
  Unit& known = units_[unit];
  if (known.leaving.empty()) spread(known);
  return known.leaving[block.index];
}

bool LiveOuts::enters_later_block(const Block& block, uint16_t unit) {
  survey();
  const std::vector<const Block*>& needing = units_[unit].needing;
  return !needing.empty() && needing.back()->index > block.index;
}

}  // namespace remir
