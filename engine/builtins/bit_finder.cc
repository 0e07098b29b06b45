#include "engine/builtins/bit_finder.h"

#include <algorithm>
#include <vector>

#include "engine/emulate/machine.h"
#include "engine/emulate/meaning_cache.h"
#include "engine/match/operands.h"
#include "engine/match/registry.h"

namespace remir {
namespace {

constexpr int kDeepestProducer = 8;
constexpr int kMostProducers = 96;

}  // namespace

KnownBits BitFinder::find(const Instr& user, const Operand& operand, unsigned low, unsigned width,
                          int depth) {
  if (is_literal(operand) && low + width <= kWidestKnown)
    return extract(KnownBits::of(Value::bits(kWidestKnown, operand.value)), low, width);
  const bool is_followed = operand.is_reg() && !operand.has(Operand::kUndef) && depth < kDeepestProducer &&
                           ++producers_ <= kMostProducers && low + width <= function_.bits(operand) &&
                           operand.subreg < rewriter_.description.subregs.size() && !is_lane_mask(operand);
  const Instr* def = is_followed ? definition_of(rewriter_, user, operand.reg) : nullptr;
  if (def == nullptr || def->info == nullptr || rewriter_.hooks.writes_conditionally(*def))
    return KnownBits::any(width);
  const std::span<Operand> results = def->operands.first(def->results);
  const auto result = std::ranges::find(results, operand.reg, &Operand::reg);
  if (result == results.end() || result->subreg != 0) return KnownBits::any(width);
  if (operand.subreg != 0) low += rewriter_.description.subregs[operand.subreg].offset;
  if (const std::optional<KnownBits> moved = moved_by(*def, low, width, depth)) return *moved;
  const KnownBits whole = result_of(*def, operand.reg, [&](const Operand& input, unsigned bits) {
    return find(*def, input, 0, bits, depth + 1);
  });
  const bool is_pattern = whole.kind == Value::kBits || whole.kind == Value::kFloat;
  return is_pattern && low + width <= whole.width ? extract(whole, low, width) : KnownBits::any(width);
}

bool BitFinder::is_lane_mask(const Operand& operand) const {
  const Machine* machine = function_.subtarget().target->machine;
  return function_.bits(operand) == 1 ||
         (operand.is_virtual() && machine != nullptr && machine->holds_lane_mask(function_, operand.reg));
}

// For the opcodes that only move bits, and so have no meaning.
std::optional<KnownBits> BitFinder::moved_by(const Instr& def, unsigned low, unsigned width, int depth) {
  if (def.is(Common::kCopy, Common::kConstant, Common::kFloatConstant)) {
    const Operand& source = def.operands[1];
    const bool converts = source.is_reg() && function_.bits(source) != function_.bits(def.operands[0]);
    return converts ? KnownBits::any(width) : find(def, source, low, width, depth);
  }
  if (def.is(Common::kRegSequence)) {
    if (const int input = sequence_input(rewriter_.description, def, low, width); input >= 0)
      return find(def, def.operands[input], low, width, depth);
    if (width != kWidestKnown) return KnownBits::any(width);
    return concat(*moved_by(def, low + width / 2, width / 2, depth), *moved_by(def, low, width / 2, depth));
  }
  if (!def.is(kPhi) || def.explicit_count < 3) return std::nullopt;
  KnownBits all = find(def, def.operands[1], low, width, depth + 1);
  for (int index = 3; index < def.explicit_count && (all.signs > 1 || (all.zeros | all.ones) != 0);
       index += 2)
    all = either_of(all, find(def, def.operands[index], low, width, depth + 1));
  return all;
}

// Null unless it holds for the instruction as it is.
const Meaning* BitFinder::meaning_of(const Instr& def) {
  const Registry* registry = rewriter_.run.registry;
  const Machine* machine = function_.subtarget().target->machine;
  const auto is_in_parts = [&](const Operand& operand) {
    return operand.is_virtual() && function_.kind(operand.reg).type.elements != 0;
  };
  if (registry == nullptr || registry->meanings_of == nullptr || machine == nullptr ||
      !machine->keeps_meaning(function_, def) || std::ranges::any_of(def.operands, is_in_parts))
    return nullptr;
  std::vector<bool> is_asked(def.explicit_count);
  const auto known = [&](const Port& port) -> std::optional<Value> {
    const bool has_operand = port.operand >= 0 && port.operand < def.explicit_count;
    if (has_operand) is_asked[port.operand] = true;
    return fact_of(def, port, has_operand ? def.operands[port.operand] : Operand::use({port.reg}));
  };
  const auto intrinsic = std::ranges::find(def.operands, Operand::kIntrinsic, &Operand::kind);
  const Meaning* meaning =
      cached_meaning(registry->meanings_of(function_),
                     {function_.subtarget(), *def.info,
                      intrinsic == def.operands.end() ? "" : function_.text(intrinsic->name)},
                     known);
  // A meaning may leave a setting to the emulator's extension.
  const std::span<const OperandInfo> infos = operand_infos(def);
  for (size_t index = def.results; index < std::min<size_t>(infos.size(), def.explicit_count); ++index) {
    const bool is_setting = infos[index].kind != OperandKind::kImmediate && infos[index].has_neutral;
    if (is_setting && !is_asked[index] && !is_neutral(infos[index], def.operands[index])) return nullptr;
  }
  return meaning;
}

std::optional<Value> BitFinder::fact_of(const Instr& def, const Port& port, const Operand& operand) const {
  constexpr int64_t kLargestFolded = 16;
  switch (port.view) {
    case Port::kSize: return Value::integer(operand.is_reg() ? function_.bits(operand) : kWidestKnown);
    case Port::kIsRegister: return Value::boolean(operand.is_reg());
    case Port::kExploring: return Value::boolean(true);
    case Port::kFlag: return Value::boolean(false);
    case Port::kMemoryBits:
      if (def.memory.size() != 1 || def.memory[0].bits == 0) throw Undecided("the access has no size");
      return Value::integer(def.memory[0].bits);
    case Port::kElements:
      return Value::integer(operand.is_virtual() ? std::max<int>(function_.kind(operand.reg).type.elements, 1)
                                                 : 1);
    case Port::kAddressSpace:
      return Value::integer(operand.is_virtual() ? function_.kind(operand.reg).type.address_space : -1);
    case Port::kNumber:
      if (operand.is_imm() && operand.value >= -1 && operand.value <= kLargestFolded)
        return Value::integer(operand.value);
      return std::nullopt;
    default: return std::nullopt;
  }
}

KnownBits BitFinder::input_of(const Instr& def, const Port& port, const Inputs& inputs) const {
  const bool has_operand = port.operand >= 0 && port.operand < def.explicit_count;
  if (port.view == Port::kPart) return KnownBits::of(Value::integer(0));
  if (port.view == Port::kLaneBit && has_operand && def.operands[port.operand].is_reg()) {
    const Operand& mask = def.operands[port.operand];
    const unsigned lanes = function_.bits(mask);
    const KnownBits bits = lanes <= kWidestKnown ? inputs(mask, lanes) : KnownBits();
    if (bits.exact() && bits.signs == lanes) return KnownBits::of(Value::boolean(bits.ones != 0));
  }
  if (port.view == Port::kLaneBit || port.view == Port::kMode) return KnownBits::any(1, Value::kBool);
  if (port.view == Port::kNumber && has_operand && def.operands[port.operand].is_imm())
    return KnownBits::of(Value::integer(def.operands[port.operand].value));
  if (port.view != Port::kBits) return {};
  if (port.width > kWidestKnown || port.is_gathered || (!has_operand && port.reg == 0))
    return KnownBits::any(port.width);
  return inputs(
      has_operand
          ? read_operand(rewriter_, def, port.operand)
          : Operand::use({function_.subtarget().target->machine->register_meant(function_, port.reg)}),
      port.width);
}

std::vector<KnownBits> BitFinder::slots_of(const Instr& instr, const Meaning& meaning,
                                           const Inputs& inputs) const {
  std::vector<KnownBits> slots(meaning.slot_count);
  for (const auto& [port, slot] : meaning.inputs) slots[slot] = input_of(instr, port, inputs);
  return slots;
}

std::optional<bool> BitFinder::jumps(const Instr& branch, const Inputs& inputs) try {
  const Meaning* meaning = meaning_of(branch);
  if (meaning == nullptr) return std::nullopt;
  std::vector<KnownBits> slots = slots_of(branch, *meaning, inputs);
  std::optional<Value> is_taken;
  for (const MeaningStep& step : meaning->steps) {
    if (step.kind == MeaningStep::kLet && !step.guard) {
      slots[step.slot] = evaluate_known(step.values[0], slots);
    } else if (step.kind == MeaningStep::kJump && step.guard && &step == &meaning->steps.back()) {
      is_taken = evaluate_known(*step.guard, slots).exact();
    } else {
      return std::nullopt;
    }
  }
  return is_taken ? std::optional(is_taken->is_true()) : std::nullopt;
} catch (const Undecided&) {
  return std::nullopt;
}

KnownBits BitFinder::result_of(const Instr& def, Reg result, const Inputs& inputs) try {
  const Meaning* meaning =
      function_.bits(Operand::use(result)) <= 2 * kWidestKnown ? meaning_of(def) : nullptr;
  if (meaning == nullptr || meaning->reach != Meaning::kActiveLanes) return {};
  std::vector<KnownBits> slots = slots_of(def, *meaning, inputs);
  KnownBits written;
  for (const MeaningStep& step : meaning->steps) {
    const std::optional<Value> is_taken =
        step.guard ? evaluate_known(*step.guard, slots).exact() : Value::boolean(true);
    if (is_taken && !is_taken->is_true()) continue;
    if (step.kind == MeaningStep::kLet) {
      slots[step.slot] = evaluate_known(step.values[0], slots);
    } else if (step.kind == MeaningStep::kRefuse || step.kind == MeaningStep::kEvent) {
      return {};
    } else if (step.port.operand >= 0 && step.port.operand < def.results
                   ? def.operands[step.port.operand].reg == result
                   : step.port.reg == result.id) {
      const bool is_whole = is_taken && step.kind == MeaningStep::kWrite && step.port.view == Port::kBits;
      written = is_whole ? evaluate_known(step.values[0], slots) : KnownBits();
      if (is_taken && step.port.view == Port::kLaneBit) {
        const std::optional<Value> bit = evaluate_known(step.values[0], slots).exact();
        const unsigned lanes = function_.subtarget().target->machine->lanes(function_.subtarget());
        if (bit && !bit->is_true()) written = KnownBits::of(Value::bits(lanes, 0));
      }
    }
  }
  return written;
} catch (const Undecided&) {
  return {};
}

}  // namespace remir
