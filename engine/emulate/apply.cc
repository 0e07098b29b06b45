// The part of the wave that applies a meaning to its lanes.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "engine/emulate/wave.h"

namespace remir {
namespace {

Location part_of(const BoundMeaning::Binding& binding, unsigned part) {
  if (binding.part_bits == 0) return binding.location;
  return Locations::part(binding.location, part * binding.part_bits, binding.part_bits);
}

}  // namespace

void Wave::apply(const BoundMeaning& bound) {
  const Meaning& meaning = *bound.meaning;
  if (slots_.size() < meaning.slot_count) slots_.resize(meaning.slot_count);
  masks_.assign(meaning.steps.size(), {});
  writes_.clear();
  varying_.clear();
  jumping_ = 0;
  if (!std::has_single_bit(active_)) {
    for (size_t i = 0; i < bound.inputs.size(); ++i) {
      const BoundMeaning::Binding& input = bound.inputs[i];
      if (meaning.inputs[i].port.is_gathered) continue;
      if (input.is_lane_bit || !registers_.is_uniform(input.location, active_)) varying_.push_back(i);
    }
  }
  const bool is_uniform = active_ == 0 || (varying_.empty() && !bound.depends_on_lane);
  for (unsigned part = 0; part < bound.parts && (active_ != 0 || bound.is_for_wave); ++part) {
    lane_ = std::countr_zero(active_) % kMaxLanes;
    for (size_t i = 0; i < bound.inputs.size(); ++i)
      slots_[meaning.inputs[i].slot] = read_input(bound, i, part);
    take_steps(bound, part, !is_uniform ? LaneMask{1} << lane_ : bound.is_for_wave ? kAllLanes : active_);
    for_each_lane(is_uniform ? 0 : active_ & (active_ - 1), [&](unsigned lane) {
      lane_ = lane;
      for (const size_t i : varying_) slots_[meaning.inputs[i].slot] = read_input(bound, i, part);
      take_steps(bound, part, LaneMask{1} << lane);
    });
  }
  if (jumping_ != 0 && (active_ & ~jumping_) != 0) fault("its lanes disagree at a scalar branch");
  for (const PendingWrite& write : writes_) registers_.write(write.to, write.value, write.lanes);
  for (size_t i = 0; i < bound.steps.size(); ++i) {
    if (bound.steps[i].is_lane_bit) write_mask(bound.steps[i].location, masks_[i]);
  }
}

Value Wave::read_input(const BoundMeaning& bound, size_t index, unsigned part) {
  const Port& port = bound.meaning->inputs[index].port;
  const BoundMeaning::Binding& binding = bound.inputs[index];
  if (binding.is_lane_bit) {
    const Value bit = registers_.read_bit(binding.location, lane_, lane_);
    return port.view == Port::kBits && bit.is_defined() ? Value::bits(1, bit.low()) : bit;
  }
  if (port.is_gathered && !registers_.is_uniform(binding.location, active_))
    return gathered_mask(binding.location, port.width);
  if (port.view == Port::kPart) return Value::integer(part);
  if (port.view == Port::kNumber)
    return Value::integer(static_cast<int64_t>(registers_.constant(binding.location)));
  if (extension_ != nullptr && port.operand >= 0) {
    if (const auto value = extension_->read(*instr_, port.operand, port.width, lane_)) return *value;
  }
  return registers_.read(part_of(binding, part), port.width, lane_);
}

Value Wave::gathered_mask(const Location& location, unsigned width) const {
  LaneMask bits = 0;
  for (unsigned lane = 0; lane < program_.lanes(); ++lane) {
    const Value bit = registers_.read_bit(location, lane, lane);
    if (!bit.is_defined() && (active_ >> lane & 1) != 0) return {};
    bits |= LaneMask{bit.is_true()} << lane;
  }
  return Value::bits(width, bits);
}

// A physical register reaches as far as the implicit operand that holds it.
Value Wave::read_at(const Operand& operand, Value offset, unsigned width) {
  if (!offset.is_defined() || offset.raw() >> 32 != 0) return {};
  const Description& description = program_.function().description();
  Operand whole = operand;
  SubRegId index = std::exchange(whole.subreg, 0);
  for (const Operand& other : instr_->implicit_operands()) {
    if (!operand.is_physical() || !other.is_physical() || other.reg.id >= description.registers.size())
      continue;
    for (const SubRegister& part : description.registers[other.reg.id].parts) {
      if (part.reg != operand.reg.id) continue;
      whole.reg = other.reg;
      index = part.index;
    }
  }
  const uint64_t start = offset.low() + (index == 0 ? 0 : description.subregs[index].offset);
  const Location location = locate(whole);
  if (start + width > location.bits) return {};
  return registers_.read(Locations::part(location, start, width), width, lane_);
}

// It happens once, with the operands of the first active lane.
void Wave::take_event(const MeaningStep& step) {
  if ((active_ & ((LaneMask{1} << lane_) - 1)) != 0) return;
  Trace::Entry entry{.name = evaluated(step.values[0]).as_word(),
                     .is_hint = step.kind == MeaningStep::kHint,
                     .words_stored = memory_.words_stored("")};
  for (const Expr& operand : std::span(step.values).subspan(1)) {
    const Value value = evaluated(operand);
    entry.operands.push_back(value.is_defined() ? value.low() : garbage_.at(++garbage_count_));
  }
  if (!entry.is_hint) memory_.let_others_in(false);
  trace_.add(std::move(entry));
}

void Wave::take_steps(const BoundMeaning& bound, unsigned part, LaneMask lanes) {
  loaded_words_ = 4 * part;
  for (size_t i = 0; i < bound.steps.size(); ++i) {
    const MeaningStep& step = bound.meaning->steps[i];
    if (step.guard) {
      const Value holds = evaluated(*step.guard);
      if (!holds.is_defined()) fault("it branches on poison");
      if (!holds.is_true()) continue;
    }
    switch (step.kind) {
      case MeaningStep::kLet: slots_[step.slot] = evaluated(step.values[0]); break;
      case MeaningStep::kWrite: take_write(step, bound.steps[i], i, part, lanes); break;
      case MeaningStep::kWriteLane: {
        const Operand& old = instr_->operands[evaluated(step.values[2]).low()];
        for (unsigned other = 0; other < program_.lanes() && !old.same_value(instr_->operands[0]); ++other) {
          writes_.push_back({bound.steps[i].location, read(old, 32, other), LaneMask{1} << other});
        }
        const LaneMask lane = LaneMask{1} << (evaluated(step.values[0]).low() % program_.lanes());
        writes_.push_back({bound.steps[i].location, evaluated(step.values[1]), lane});
        break;
      }
      case MeaningStep::kStore: {
        const Value address = evaluated(step.values[1]);
        if (!address.is_defined()) fault("it stores to a poison address");
        store(evaluated(step.values[0]).as_word(), address.low(), evaluated(step.values[2]), lane_);
        break;
      }
      case MeaningStep::kJump:
        jump_ = bound.steps[i].location.value;
        jumping_ |= lanes;
        break;
      case MeaningStep::kEvent:
      case MeaningStep::kHint: take_event(step); break;
      case MeaningStep::kRefuse:
        throw Undecided(fmt::format("{}: {}", instr_->opcode, evaluated(step.values[0]).as_word()));
    }
  }
}

void Wave::take_write(const MeaningStep& step, const BoundMeaning::Binding& binding, size_t index,
                      unsigned part, LaneMask lanes) {
  const Value value = evaluated(step.values[0]);
  if (step.port.view == Port::kMode) {
    mode_ = value.is_true() ? mode_ | step.port.mode_bit : mode_ & ~step.port.mode_bit;
  } else if (binding.is_lane_bit) {
    if (!value.is_defined()) masks_[index].poison |= lanes;
    if ((value.low() & 1) != 0) masks_[index].bits |= lanes;
  } else if (extension_ == nullptr || step.port.operand < 0 ||
             !extension_->write(*instr_, step.port.operand, value, lane_)) {
    // A physical scalar has room for one lane's value, but a condition code stands for each lane's.
    const Location& to = binding.location;
    const bool takes_first_lane = to.is_physical && !to.is_per_lane && to.bits > 1 && lanes != kAllLanes;
    if (takes_first_lane && (active_ & ((LaneMask{1} << lane_) - 1)) != 0) {
      const auto agrees = [&](const PendingWrite& first) {
        return first.to.first == to.first && first.value.raw() == value.raw();
      };
      if (std::ranges::none_of(writes_, agrees)) forbid_for_mask(to);
      return;
    }
    writes_.push_back({part_of(binding, part), value, takes_first_lane ? kAllLanes : lanes});
  }
}

Value Wave::call(const Expr& call, std::span<const Value> arguments) {
  switch (static_cast<MeaningCall>(call.slot)) {
    case MeaningCall::kLane: return Value::integer(lane_);
    case MeaningCall::kLoad:
      if (!arguments[1].is_defined()) fault("it loads from a poison address");
      return load(arguments[0].as_word(), arguments[1].low(), arguments[2].low(), lane_);
    case MeaningCall::kReadLane:
      if (!arguments[1].is_defined()) return {};
      return read(instr_->operands[arguments[0].low()], arguments[2].low(),
                  arguments[1].low() % program_.lanes());
    case MeaningCall::kReadAt:
      return read_at(instr_->operands[arguments[0].low()], arguments[1], arguments[2].low());
    case MeaningCall::kAnyBits: break;
  }
  UInt128 bits = 0;
  for (unsigned done = 0; done < arguments[0].low(); done += 32)
    bits |= UInt128{garbage_.at(++garbage_count_)} << done;
  return Value::bits(arguments[0].low(), bits);
}

}  // namespace remir
