#include "targets/r600/meanings/alu_state.h"

#include <fmt/core.h>

#include "engine/emulate/meaning.h"
#include "engine/expr/ops.h"
#include "targets/r600/layout.h"
#include "targets/r600/sources.h"

namespace remir::r600 {

void AluState::begin_clause(const Instr& run) {
  clause_ = &run;
  previous_ = {};
  local_queue_.clear();
  wave_.write(Operand::def(special().address), Value(), 0);
}

std::optional<bool> AluState::end_clause() {
  if (!pending_.empty()) wave_.fault("a clause ends inside a group");
  return std::exchange(is_active_, std::nullopt);
}

uint32_t AluState::decided(Value value, std::string_view what) {
  if (!value.is_defined()) wave_.fault(fmt::format("{} is undefined", what));
  return value.low();
}

bool AluState::skips(const Instr& instr) {
  if (!is_predicated(instr)) return false;
  const bool is_one = decided(read_register(special().predicate), "the predicate") != 0;
  return is_one != (instr.operands[layout_of(instr).pred_sel].reg == special().if_one);
}

Value AluState::read(const Instr& instr, int operand) {
  const Operand& source = instr.operands[operand];
  const SourceLayout& layout = *layout_of(instr).source_at(operand);
  if (is_set(instr, layout.relative)) {
    const auto base = base_place(source.reg);
    if (!base) throw Undecided("only a general register is read relative to $ar_x");
    const Operand address = Operand::use(special().address);
    return read_cell(instr, {*base, false, &address});
  }
  if (!source.is_physical()) return wave_.read(source, 32, 0);
  if (literal_slot(source.reg) >= 0) return read_literal(instr, operand);
  if (const int slot = previous_slot(source.reg); slot >= 0) return previous_[slot].value_or(Value());
  if (const auto place = cached_constant_place(source.reg)) return read_cached(*place);
  if (source.reg == special().constant) {
    const auto constant = BufferConstant::selected_by(instr.operands[layout.selector].value);
    if (!constant) throw Undecided("the `sel` of $alu_const names no constant buffer");
    return read_constant(*constant);
  }
  if (source.reg == special().local_queue) {
    if (local_queue_.empty()) wave_.fault("$oqap is empty");
    pops_queue_ = true;
    return local_queue_.front();
  }
  return wave_.read(source, 32, 0);
}

Value AluState::read_literal(const Instr& instr, int operand) {
  if (clause_ == nullptr) return wave_.read(read_source(instr, operand), 32, 0);
  const int slot = literal_slot(instr.operands[operand].reg);
  const Instr* holder = &instr;
  while (holder != nullptr && !ends_group(*holder)) holder = holder->next;
  for (int word = 0; word <= slot / 2; ++word) {
    holder = holder == nullptr ? nullptr : holder->next;
    if (holder == nullptr || holder->opcode != "LITERALS" || holder->info == nullptr) return {};
  }
  return wave_.read(holder->operands[slot % 2], 32, 0);
}

Value AluState::read_constant(BufferConstant constant) {
  static constexpr std::array<std::string_view, BufferConstant::kBuffers> kSpaces{
      "constant0",  "constant1",  "constant2",  "constant3", "constant4",  "constant5",
      "constant6",  "constant7",  "constant8",  "constant9", "constant10", "constant11",
      "constant12", "constant13", "constant14", "constant15"};
  return wave_.load(kSpaces[constant.buffer], 4 * constant.dword, 32, 0);
}

Value AluState::read_cached(Place place) {
  if (clause_ == nullptr) throw Undecided("a cached constant is read outside a clause");
  const auto field = [&](std::string_view first) {
    return static_cast<int>(
        clause_->operands[clause_->info->operand_index(first) + place.index / kWindowSize].value);
  };
  constexpr int kLineSize = kWindowSize / 2;
  const int index = place.index % kWindowSize;
  if (index >= field("KCACHE_MODE0") * kLineSize) return {};
  return read_constant({field("KCACHE_BANK0") & (BufferConstant::kBuffers - 1),
                        (field("KCACHE_ADDR0") * kLineSize + index) * kChannels + place.channel});
}

Value AluState::read_across_group(const Instr& instr, int operand) {
  const Instr* slot = &instr;
  for (int before = 0; before < kChannels && slot->previous != nullptr && !ends_group(*slot->previous);
       ++before) {
    slot = slot->previous;
  }
  const OperandInfo& info = instr.info->operands[operand];
  Value all;
  for (int channel = 0; channel < kChannels; ++channel, slot = slot->next) {
    if (slot == nullptr || slot->info != instr.info || (channel < kChannels - 1 && ends_group(*slot))) {
      throw Undecided("a dot product does not fill the four slots of its group");
    }
    Value value = read(*slot, operand);
    if (is_set(*slot, info.abs.operand)) value = ops::bit_and(value, Value::bits(32, 0x7fffffff));
    if (is_set(*slot, info.neg.operand)) value = ops::bit_xor(value, Value::bits(32, 0x80000000));
    all = channel == 0 ? value : ops::concat(value, all);
  }
  return all;
}

void AluState::record_in_slot(const Instr& instr, Value value) {
  int slot = base_place(instr.operands[0].reg).value_or(Place{}).channel;
  const bool needs_trans =
      layout_of(instr).unit == Unit::kTrans && function_.subtarget().has("has_trans_slot");
  if (needs_trans || slots_[slot]) slot = kChannels;
  slots_[slot] = value;
}

void AluState::write(const Instr& instr, Value value) {
  if (value.is_defined()) value = Value::bits(32, value.low());
  if (clause_ != nullptr) record_in_slot(instr, value);
  const Operand& result = instr.operands[0];
  if (instr.opcode.starts_with("PRED_SET")) {
    const bool holds = decided(value, "the condition") == 0;
    if (operand_named(instr, "update_exec_mask").value != 0) is_active_ = holds;
    if (operand_named(instr, "update_pred").value != 0) {
      pending_.emplace_back(Operand::def(special().predicate), Value::bits(32, holds));
    }
    if (result.reg == special().predicate) return;
  }
  if (is_masked(instr)) return;
  if (result.reg == special().local_queue) {
    local_queue_.push_back(value);
  } else if (is_set(instr, layout_of(instr).dst_rel)) {
    const auto access = cell_access(instr);
    if (!access) throw Undecided("only a general register is written relative to $ar_x");
    write_cell(instr, *access, value);
  } else {
    pending_.emplace_back(result, value);
  }
}

void AluState::finish(const Instr& instr) {
  if (!ends_group(instr)) return;
  for (const auto& [reg, value] : pending_) wave_.write(reg, value, 0);
  pending_.clear();
  if (std::exchange(pops_queue_, false)) local_queue_.pop_front();
  if (layout_of(instr).clause == ClauseKind::kAlu) previous_ = std::exchange(slots_, {});
}

Place AluState::resolve(const CellAccess& access) {
  if (access.address == nullptr) return access.base;
  const auto offset = static_cast<int32_t>(decided(wave_.read(*access.address, 32, 0), "an index"));
  const int64_t index = int64_t{access.base.index} + offset;
  if (index < (function_.stack().empty() ? 0 : kFirstCell) || index >= indirect_end(function_)) {
    wave_.fault("an index is outside the stack frame");
  }
  return {static_cast<int>(index), access.base.channel};
}

// A wide register stands for its dwords.
std::vector<Operand> AluState::named_cells(const Instr& instr, bool defs) const {
  std::vector<Operand> cells;
  for (Operand cell : instr.implicit_operands()) {
    if (!cell.is_virtual() || cell.is_def() != defs) continue;
    const unsigned bits = function_.bits(cell);
    if (bits <= 32) cells.push_back(cell);
    for (unsigned offset = 0; bits > 32 && offset < bits; offset += 32) {
      cell.subreg = function_.description().subreg_at(offset, 32).value();
      cells.push_back(cell);
    }
  }
  return cells;
}

Value AluState::read_cell(const Instr& instr, const CellAccess& access) {
  const Place place = resolve(access);
  if (!names_its_cells(instr)) return read_register(gpr(place));
  const std::vector<Operand> cells = named_cells(instr, false);
  const auto number = static_cast<size_t>(place.index - kFirstCell);
  if (number >= cells.size()) wave_.fault("an index is outside the listed cells");
  return wave_.read(cells[number], 32, 0);
}

void AluState::write_cell(const Instr& instr, const CellAccess& access, Value value) {
  const Place place = resolve(access);
  if (!names_its_cells(instr)) {
    pending_.emplace_back(Operand::def(gpr(place)), value);
    return;
  }
  const std::vector<Operand> before = named_cells(instr, false);
  const std::vector<Operand> after = named_cells(instr, true);
  if (before.size() != after.size()) throw Undecided("a relative write defines other cells than it uses");
  const auto written = static_cast<size_t>(place.index - kFirstCell);
  if (written >= after.size()) wave_.fault("an index is outside the listed cells");
  for (size_t number = 0; number < after.size(); ++number) {
    pending_.emplace_back(after[number], number == written ? value : wave_.read(before[number], 32, 0));
  }
}

}  // namespace remir::r600
