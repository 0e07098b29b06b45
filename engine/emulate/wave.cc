#include "engine/emulate/wave.h"

#include <algorithm>
#include <bit>
#include <set>

#include "engine/analysis/effects.h"
#include "engine/emulate/helper_lanes.h"
#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

unsigned first_lane(LaneMask lanes) { return std::countr_zero(lanes) % kMaxLanes; }

const TargetHooks& hooks_of(const DecodedFunction& program) {
  return program.function().subtarget().target->hooks;
}

std::set<PhysRegId> physical_uses(const Function& function) {
  std::set<PhysRegId> registers;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->operands) {
        if (operand.is_use() && operand.is_physical() && is_described(function, operand.reg))
          registers.insert(operand.reg.id);
      }
    }
  }
  return registers;
}

}  // namespace

Wave::Wave(DecodedFunction& program) : program_(program), registers_(program.locations()) {
  const Function& function = program.function();
  for (const ModeField& field : function.description().mode_fields)
    known_mode_.push_back(remir::mode_on_entry(function, field));
  const Reg mask = hooks_of(program).lane_mask_register(function.subtarget());
  if (mask.is_physical()) lane_mask_ = program.locations().of(mask.id);
  for (const RegisterValue& entry : program.machine().entry_values(function)) {
    program.locations().of(entry.reg);
    UInt128 bits = entry.value.raw();
    for (const CellKey key : cell_keys(function.description(), entry.reg)) {
      entry_values_[key] = entry.value.is_defined() ? std::optional<uint32_t>(bits) : std::nullopt;
      bits >>= 32;
    }
  }
}

void Wave::enter_like(const Wave& source) {
  for (const PhysRegId reg : physical_uses(source.program_.function())) {
    for (const CellKey key : cell_keys(program_.function().description(), reg)) {
      const auto wanted = source.entry_values_.find(key);
      const auto own = entry_values_.find(key);
      if (wanted == source.entry_values_.end()) {
        if (own != entry_values_.end() && own->second) entry_values_.erase(own);
      } else if (own == entry_values_.end() && wanted->second) {
        program_.locations().of(reg);
        entry_values_.insert(*wanted);
      }
    }
  }
}

std::optional<std::string_view> Wave::run(const Input& input, const Frame& frame, const RunOptions& options) {
  options_ = options;
  start(input, frame);
  try {
    if (extension_ == nullptr || !extension_->run()) run_blocks();
  } catch (const Fault& fault) {
    return fault.cause;
  }
  return std::nullopt;
}

void Wave::start(const Input& input, const Frame& frame) {
  input_ = &input;
  garbage_ = {input.seed, options_.variant};
  registers_.reset(input, garbage_, frame);
  memory_.reset(input, garbage_, frame, options_.is_compared);
  for (std::vector<Effect>& effects : effects_) effects.clear();
  if (options_.variant == 0) plain_digests_.clear();
  comparands_.resize(options_.steering == nullptr ? 0 : options_.steering->site_count());
  for (std::vector<Comparands>& comparands : comparands_) comparands.clear();
  ++run_number_;
  call_arguments_.clear();
  returned_.clear();
  trace_.clear();
  steps_ = work_ = garbage_count_ = calls_ = 0;
  exit_ = nullptr;
  active_ = active_on_entry_ = input.active & (kAllLanes >> (kMaxLanes - program_.lanes()));
  for (const auto& [key, bits] : entry_values_) {
    const CellId cell = program_.locations().find(key).value_or(0);
    registers_.put(cell, entry_value(key, false, 0), kAllLanes);
    registers_.forget_write(cell);
  }
  if (lane_mask_) write_mask(*lane_mask_, {active_});
  mode_ = 0;
  const Table<ModeField>& fields = program_.function().description().mode_fields;
  for (size_t i = 0, draw = 0; i < fields.size(); ++i) {
    // The two directions of an unknown denormal mode are drawn together.
    if (fields[i].attributes.empty() || !fields[draw].is_of_input || fields[i].is_of_input) draw = i;
    if (known_mode_[i].value_or((mix(input.seed, draw) & 1) != 0)) mode_ |= 1U << i;
  }
  mode_on_entry_ = mode_;
  extension_ = program_.machine().extension(program_.function(), *this);
}

Word Wave::entry_value(CellKey key, bool is_per_lane, unsigned lane) const {
  const auto fixed = entry_values_.find(key);
  if (fixed != entry_values_.end() && !input_->registers.contains(key))
    return {fixed->second.value_or(garbage_.at(key))};
  if (const auto cell = program_.locations().find(key))
    return registers_.initial(program_.locations().cells()[*cell], lane);
  const auto reg = static_cast<PhysRegId>(key);
  const bool is_saved = key >> 32 == 0 && program_.machine().is_callee_saved(program_.function(), reg);
  return registers_.initial({key, is_per_lane, true, reg, is_saved}, lane);
}

void Wave::run_blocks() {
  std::vector<BlockCode>& blocks = program_.blocks();
  for (size_t index = 0; index < blocks.size(); index = jump_.value_or(index + 1)) {
    BlockCode& block = blocks[index];
    jump_.reset();
    LaneMask arrived = active_;
    if (arrived != 0) block.last_run = run_number_;
    for (const Move& arrival : block.arrivals) move(arrival, active_, false);
    for (Op& op : block.ops) {
      execute(op);
      if (exit_ != nullptr) return;
      if (const LaneMask late = active_ & ~arrived; late != 0) {
        for (const Move& arrival : block.arrivals) move(arrival, late, true);
        arrived |= late;
        block.last_run = run_number_;
      }
      if (jump_) break;
    }
    for (const Move& departure : block.departures) move(departure, active_, false);
    if (!jump_ && program_.function().blocks()[index]->successors.empty()) return;
  }
}

void Wave::step(const Instr& instr) {
  if (ops_.empty()) {
    for (BlockCode& block : program_.blocks()) {
      for (Op& op : block.ops) ops_[op.instr] = &op;
    }
  }
  if (const auto found = ops_.find(&instr); found != ops_.end()) execute(*found->second);
}

void Wave::execute(Op& op) {
  if (op.lane_group == 1 || !lane_mask_) return execute_in_active_lanes(op);
  const LaneMask active = active_;
  active_ = with_helper_lanes(active, op.lane_group) & (kAllLanes >> (kMaxLanes - program_.lanes()));
  if (op.reach != Meaning::kEveryLane) write_mask(*lane_mask_, {active_});
  execute_in_active_lanes(op);
  active_ = active;
  write_mask(*lane_mask_, {active});
}

void Wave::execute_in_active_lanes(Op& op) {
  if (++steps_ > options_.max_steps) fault(kStepLimit);
  instr_ = op.instr;
  result_roles_ = op.result_roles;
  const LaneMask active_before = active_;
  work_ += std::popcount(active_ | LaneMask{active_ == 0});
  const bool is_extended = extension_ != nullptr && op.instr != nullptr;
  if (!is_extended || !extension_->execute(*op.instr)) {
    switch (op.kind) {
      case Op::kMoves:
        for (const Move& each : op.moves) move(each, active_, false);
        break;
      case Op::kMeaning:
      case Op::kOnEntry: execute_meaning(op); break;
      case Op::kCall: make_call(*op.instr); break;
      case Op::kTailCall: make_call(*op.instr); [[fallthrough]];
      case Op::kReturn: leave(*op.instr); break;
      case Op::kUnknown: apply_unknown(op); break;
    }
  }
  if (is_extended) extension_->finish(*op.instr);
  read_active_lanes();
  if ((active_before | active_) != 0) op.last_run = run_number_;
}

void Wave::execute_meaning(Op& op) {
  const BoundMeaning* bound = program_.bind(op, mode_, options_.variant != 0);
  registers_.grow();
  if (bound == nullptr) return apply_unknown(op);
  try {
    apply(*bound);
  } catch (const Undecided& refusal) {
    // In a mode that is not modelled, no later meaning holds either.
    const Reg mode = hooks_of(program_).mode_register();
    const auto sets_mode = [&](const Operand& operand) { return operand.is_def() && operand.reg == mode; };
    if (std::ranges::any_of(op.instr->implicit_operands(), sets_mode)) throw;
    op.cause = refusal.what();
    return apply_unknown(op);
  }
  if (options_.steering != nullptr && op.decision && op.decision->site >= 0 && active_ != 0)
    steer(op, *bound);
}

// The slots still hold the inputs of the last lane.
void Wave::steer(const Op& op, const BoundMeaning& bound) {
  const auto& [location, is_lane_bit, is_direct, site] = *op.decision;
  LaneMask holds = 0;
  for_each_lane(active_, [&](unsigned lane) {
    holds |= LaneMask{registers_.read_bit(location, is_lane_bit ? lane : 0, lane).is_true()} << lane;
  });
  const LaneMask flips =
      is_direct ? options_.steering->flips(site, comparands_[site].size(), holds, active_) & active_ : 0;
  Comparands comparands{.instr = op.instr};
  size_t count = 0;
  for (const Meaning::Input& input : bound.meaning->inputs) {
    if (input.port.view != Port::kBits || input.port.operand < 0) continue;
    if (count < comparands.values.size()) comparands.values[count] = slots_[input.slot].low();
    ++count;
  }
  comparands.do_count = count == 2 && (flips != 0 || !is_direct);
  comparands_[site].push_back(comparands);
  if (flips == 0) return;
  if (is_lane_bit) return write_mask(location, {holds ^ flips});
  if (flips == active_ && (holds == 0 || holds == active_))
    return registers_.write(location, Value::boolean(holds == 0), location.is_per_lane ? active_ : kAllLanes);
  for_each_lane(flips, [&](unsigned lane) {
    registers_.write(location, Value::boolean((holds >> lane & 1) == 0), LaneMask{1} << lane);
  });
}

void Wave::read_active_lanes() {
  if (!lane_mask_) return;
  LaneMask active = 0;
  for (unsigned i = 0; 32 * i < lane_mask_->bits; ++i) {
    const CellId cell = program_.locations().cell(*lane_mask_, i);
    const Word word = registers_.get(cell, 0);
    if (word.poison != 0) fault("it branches on poison");
    if (registers_.has_lane_values(cell)) fault("its lanes disagree on the lane mask");
    active |= LaneMask{word.bits} << (32 * i);
  }
  active_ = active;
}

void Wave::move(const Move& move, LaneMask lanes, bool is_late_arrival) {
  if (move.kind >= Move::kSpread && move.kind <= Move::kNonZero) return move_truth_value(move, lanes);
  const Locations& locations = program_.locations();
  const CellId to = locations.cell(move.to, 0);
  const uint32_t field = low_mask(move.to.bits) << move.to.shift;
  const bool is_masked = move.to.is_per_lane || is_late_arrival;
  if (move.kind == Move::kUndefine || move.kind == Move::kConstant) {
    const uint32_t bits =
        move.kind == Move::kUndefine ? garbage_.at(++garbage_count_) : registers_.constant(move.from);
    if (!is_late_arrival) registers_.put(to, {bits << move.to.shift}, is_masked ? lanes : kAllLanes, field);
    return;
  }
  const CellId from = locations.cell(move.from, 0);
  if (is_late_arrival && !move.to.is_per_lane && !registers_.has_lane_values(from)) return;
  const auto copy = [&](unsigned lane, LaneMask into) {
    Word word = registers_.get(from, lane);
    if (move.kind == Move::kFreeze) word = {word.bits ^ (garbage_.at(++garbage_count_) & word.poison)};
    const auto placed = [&](uint32_t bits) { return bits >> move.from.shift << move.to.shift; };
    registers_.put(to, {placed(word.bits), placed(word.poison)}, into, field);
  };
  for_each_lane(move.kind == Move::kFirstLane && !registers_.is_uniform(from, lanes) ? lanes : 0,
                [&](unsigned lane) {
                  if (registers_.get(from, lane).bits != registers_.get(from, first_lane(lanes)).bits)
                    forbid_for_mask(move.to);
                });
  if (move.kind == Move::kFirstLane || registers_.is_uniform(from, lanes)) {
    const bool keeps_lanes = move.kind == Move::kToPhi && registers_.has_lane_values(to);
    copy(first_lane(lanes), is_masked || keeps_lanes ? lanes : kAllLanes);
  } else {
    for_each_lane(lanes, [&](unsigned lane) { copy(lane, LaneMask{1} << lane); });
  }
}

// The first lane's value is no stand-in for a mask on which the lanes disagree.
void Wave::forbid_for_mask(const Location& physical) {
  const Locations& locations = program_.locations();
  const Reg reg{locations.cells()[locations.cell(physical, 0)].reg};
  if (program_.machine().holds_lane_mask(program_.function(), reg)) fault("its lanes disagree on a mask");
}

void Wave::move_truth_value(const Move& move, LaneMask lanes) {
  // SelectionDAG keeps a condition code as a lane mask, on which the active lanes agree.
  const bool is_saved_mask = move.kind == Move::kNonZero && !move.from.is_physical &&
                             !move.from.is_per_lane && move.from.typed_bits == program_.lanes() &&
                             program_.function().field("legalized") == "false";
  const auto truth = [&](unsigned lane) {
    if (move.kind != Move::kNonZero)
      return registers_.read_bit(move.from, move.kind == Move::kSpread ? 0 : lane, lane);
    const Value value = registers_.read(move.from, std::min<unsigned>(move.from.typed_bits, 64), lane);
    if (!value.is_defined()) return value;
    const uint64_t bits = is_saved_mask ? value.low() & active_ : value.low();
    if (is_saved_mask && bits != 0 && bits != active_) fault("a scalar condition differs between lanes");
    return Value::boolean(bits != 0);
  };
  const bool is_uniform = registers_.is_uniform(move.from, lanes);
  const auto is_like_first = [&] {
    const auto [bits, poison] = truths(move.from, lanes);
    return poison == 0 && (bits == 0 || bits == lanes);
  };
  const bool is_for_wave = move.kind == Move::kNonZero
                               ? is_uniform
                               : move.kind == Move::kPick && move.to.is_physical && is_like_first();
  if (is_for_wave && !move.to.is_per_lane) {
    return registers_.write(move.to, truth(first_lane(lanes)), kAllLanes);
  }
  if (move.kind == Move::kNonZero || move.kind == Move::kPick) {
    return for_each_lane(lanes,
                         [&](unsigned lane) { registers_.write(move.to, truth(lane), LaneMask{1} << lane); });
  }
  MaskWrite mask;
  for (unsigned lane = 0; lane < program_.lanes(); ++lane) {
    const Value value = (lanes >> lane & 1) != 0        ? truth(lane)
                        : move.kind == Move::kMergeMask ? registers_.read_bit(move.to, lane, lane)
                        : is_uniform && move.from.is_physical && !move.from.is_per_lane
                            ? truth(first_lane(lanes))
                            : Value::boolean(false);
    mask.bits |= LaneMask{value.is_true()} << lane;
    mask.poison |= LaneMask{!value.is_defined()} << lane;
  }
  write_mask(move.to, mask);
}

Wave::MaskWrite Wave::truths(const Location& mask, LaneMask lanes) const {
  MaskWrite truths;
  for_each_lane(lanes, [&](unsigned lane) {
    const Value bit = registers_.read_bit(mask, lane, lane);
    truths.bits |= LaneMask{bit.is_true()} << lane;
    truths.poison |= LaneMask{!bit.is_defined()} << lane;
  });
  return truths;
}

void Wave::write_mask(const Location& to, MaskWrite mask) {
  if (to.kind != Location::kCells) return;
  for (unsigned i = 0; 32 * i < std::min<unsigned>(to.bits, kMaxLanes); ++i) {
    const Word word{static_cast<uint32_t>(mask.bits >> (32 * i)),
                    static_cast<uint32_t>(mask.poison >> (32 * i))};
    registers_.put(program_.locations().cell(to, i), word, kAllLanes);
  }
}

// The callee is opaque: what it is given is recorded, and what it gives back or writes is seeded.
void Wave::make_call(const Instr& instr) {
  const Function& function = program_.function();
  const Locations& locations = program_.locations();
  const uint32_t call = calls_++;
  effects_[kMaxLanes].push_back({&instr, {Word{}, place_of_effect("")}});
  memory_.let_others_in(true);
  NameId mask = 0;
  CellKey explicit_key = kExplicitArgument;
  for (const Operand& operand : instr.operands) {
    if (operand.kind == Operand::kRegisterMask && !function.text(operand.name).starts_with("Custom"))
      mask = operand.name;
    if (!operand.is_use() && !operand.is_symbol()) continue;
    const Location location = locate(operand);
    for (unsigned i = 0; 32 * i < location.bits; ++i) {
      const bool is_named = operand.has(Operand::kImplicit) && operand.is_physical();
      if (is_named && !location.is_physical) continue;
      const CellKey key = is_named ? locations.cells()[locations.cell(location, i)].key : explicit_key++;
      for_each_lane(active_, [&](unsigned lane) {
        const Value value = registers_.read(Locations::part(location, 32 * i, 32), 32, lane);
        call_arguments_[{call, key, lane}] = {static_cast<uint32_t>(value.low()),
                                              value.is_defined() ? 0 : ~0U};
      });
    }
  }
  if (mask != 0) clobber(mask);
  // Until the frame is made, nothing saves the function's own return address.
  if (instr.results != 0 && memory_.frame().is_laid_out_in_both())
    registers_.write(locate(instr.operands[0]), Value::bits(64, mix(input_->seed, call)), kAllLanes);
  for (const Operand& operand : instr.implicit_operands()) {
    if (!operand.is_def() || !operand.is_physical() ||
        function.description().registers[operand.reg.id].is_reserved)
      continue;
    const Location location = locate(operand);
    for (unsigned i = 0; 32 * i < location.bits; ++i) {
      const CellId id = locations.cell(location, i);
      const auto result = [&](unsigned lane) {
        return Word{input_->word(locations.cells()[id].key, mix(call + 1, lane), 0)};
      };
      if (!location.is_per_lane) registers_.put(id, result(kMaxLanes), kAllLanes);
      for_each_lane(location.is_per_lane ? active_ : 0,
                    [&](unsigned lane) { registers_.put(id, result(lane), LaneMask{1} << lane); });
    }
  }
}

void Wave::clobber(NameId mask) {
  const Function& function = program_.function();
  const Locations& locations = program_.locations();
  std::vector<bool>& is_clobbered = clobbers_[mask];
  for (size_t i = 0; i < locations.physical_cells().size(); ++i) {
    const CellId id = locations.physical_cells()[i];
    const CellInfo& cell = locations.cells()[id];
    if (i == is_clobbered.size()) {
      const auto known = program_.machine().is_clobbered(function, function.text(mask), cell.reg);
      is_clobbered.push_back(known ? *known : hooks_of(program_).is_scratch(function, cell.reg));
    }
    if (is_clobbered[i])
      registers_.put(id, {garbage_.at(++garbage_count_)}, cell.is_per_lane ? active_ : kAllLanes);
  }
}

void Wave::leave(const Instr& instr) {
  exit_ = &instr;
  if (instr.is(kCall)) return;
  for (const Operand& operand : instr.operands) {
    if (!operand.is_use() || operand.reg.id == 0) continue;
    // A return address is explicit, and is no result.
    const size_t index = &operand - instr.operands.data();
    if (index >= instr.info->operands.size()) returned_.push_back({&operand, locate(operand)});
  }
}

Location Wave::locate(const Operand& operand) {
  const Location location = program_.locations().of(operand);
  registers_.grow();
  return location;
}

Value Wave::read(const Operand& operand, unsigned width, unsigned lane) {
  return registers_.read(locate(operand), width, lane);
}

void Wave::write(const Operand& reg, Value value, unsigned lane) {
  Operand written = reg;
  written.flags = Operand::kDef;
  const Location location = locate(written);
  registers_.write(location, value, location.is_per_lane ? LaneMask{1} << lane : kAllLanes);
}

Value Wave::load(std::string_view space, uint64_t address, unsigned width, unsigned lane) {
  const uint8_t flags = instr_ == nullptr || instr_->memory.empty() ? 0 : instr_->memory[0].flags;
  const size_t first = std::min(loaded_words_, result_roles_.size());
  loaded_words_ += (width + 31) / 32;
  // An update shows in its store, and a swap whose result is unread need not load.
  const bool is_counted = (flags & (MemOperand::kVolatile | MemOperand::kStore)) == MemOperand::kVolatile;
  return memory_.load(space, address, width, lane,
                      {.roles = result_roles_.subspan(first),
                       .is_invariant = (flags & MemOperand::kInvariant) != 0,
                       .is_counted = is_counted && lane == first_lane(active_)});
}

void Wave::store(std::string_view space, uint64_t address, Value value, unsigned lane) {
  const std::span<const MemOperand> memory =
      instr_ == nullptr ? std::span<const MemOperand>() : instr_->memory;
  // Poison has no width of its own.
  const unsigned width = value.is_defined()                      ? value.width()
                         : memory.empty() || memory[0].bits == 0 ? 32
                                                                 : std::min<uint64_t>(memory[0].bits, 128);
  memory_.store(space, address, value, width, lane,
                !memory.empty() && (memory[0].flags & MemOperand::kVolatile) != 0);
}

}  // namespace remir
