#include "tools/remir/mine/lane.h"

#include <algorithm>
#include <array>
#include <bit>

#include "dsl/prove/smt/sampler.h"
#include "engine/emulate/meaning_cache.h"
#include "engine/expr/ops.h"
#include "tools/remir/mine/gpu.h"
#include "tools/remir/mine/harvest.h"

namespace remir::mine {
namespace {

constexpr size_t kMostArguments = 16;

// The bits that an instruction leaves open are 0 here; the prover takes all.
class ZeroHost : public Host {
 public:
  Value call(const Expr& /*call*/, std::span<const Value> arguments) override {
    return Value::bits(arguments[0].low(), 0);
  }
};

bool stays_in_lane(const Expr& expr) {
  return (expr.kind != Expr::kHostCall || static_cast<MeaningCall>(expr.slot) == MeaningCall::kAnyBits) &&
         std::ranges::all_of(expr.arguments, stays_in_lane);
}

bool is_plain(const MeaningStep& step) {
  return (step.kind == MeaningStep::kLet || step.kind == MeaningStep::kWrite) &&
         std::ranges::all_of(step.values, stays_in_lane) && (!step.guard || stays_in_lane(*step.guard));
}

std::optional<Value> fact_about(const Gpu& gpu, const Node& node, const Port& port) {
  const Description& description = gpu.subtarget().description();
  switch (port.view) {
    case Port::kMode:
      return Value::boolean(gpu.mode(description.mode_fields[description.find_mode_field(port.name)]));
    case Port::kExploring:
    case Port::kFlag: return Value::boolean(false);
    case Port::kIsRegister: return Value::boolean(true);
    case Port::kSize: {
      const unsigned bits = port.operand < 0 ? 0 : node.opcode->operands[port.operand].type.bits();
      return Value::integer(bits == 0 ? gpu.wave_size() : std::max(bits, 32U));
    }
    case Port::kNumber:
      if (port.operand >= node.opcode->results)
        return Value::integer(node.arguments[port.operand - node.opcode->results].number);
      return std::nullopt;
    default: return std::nullopt;
  }
}

// Their products and sums are exact, so a fused operation gives the same.
uint64_t tame_float(unsigned bits, std::mt19937_64& random) {
  const double value = (static_cast<double>(random() % 64) - 31.5) / 4;
  return bits == 64 ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
}

}  // namespace

std::optional<Operator> Operator::of(const Gpu& gpu, const Node& node) try {
  Operator made;
  made.results_ = node.opcode->results;
  made.meaning_ = cached_meaning(gpu.meanings(), {gpu.subtarget(), *node.opcode},
                                 [&](const Port& port) { return fact_about(gpu, node, port); });
  const auto is_given = [&](const Meaning::Input& input) {
    return (input.port.view == Port::kBits || input.port.view == Port::kLaneBit) && input.port.width <= 64 &&
           (input.port.operand >= made.results_ || input.port.reg == gpu.active_lanes().id);
  };
  if (made.meaning_ == nullptr || made.meaning_->reach != Meaning::kActiveLanes || node.sort.bits > 64 ||
      node.arguments.size() > kMostArguments || !std::ranges::all_of(made.meaning_->inputs, is_given) ||
      !std::ranges::all_of(made.meaning_->steps, is_plain))
    return std::nullopt;
  made.slots_.resize(made.meaning_->slot_count);
  return made;
} catch (const Undecided&) {
  return std::nullopt;
}

std::optional<uint64_t> Operator::operator()(std::span<const uint64_t> arguments) const {
  for (const auto& [port, slot] : meaning_->inputs) {
    const uint64_t bits = port.operand < 0 ? kFirstLane : arguments[port.operand - results_];
    slots_[slot] =
        port.view == Port::kBits ? Value::bits(port.width, bits) : Value::boolean((bits & kFirstLane) != 0);
  }
  ZeroHost host;
  for (const MeaningStep& step : meaning_->steps) {
    if (step.kind == MeaningStep::kWrite && step.port.operand != 0) continue;
    if (step.guard && !evaluate(*step.guard, slots_, host).is_true()) continue;
    const Value value = evaluate(step.values[0], slots_, host);
    if (step.kind == MeaningStep::kWrite)
      return value.is_defined() ? std::optional(value.low()) : std::nullopt;
    slots_[step.slot] = value;
  }
  return std::nullopt;
}

std::optional<Runner> Runner::of(const Gpu& gpu, const Code& code) {
  Runner made;
  made.code = code;
  for (const Node& node : code.nodes) {
    std::optional<Operator> applies = Operator::of(gpu, node);
    if (!applies) return std::nullopt;
    made.operators_.push_back(std::move(*applies));
  }
  return made;
}

std::optional<uint64_t> Runner::operator()(const Inputs& inputs) const {
  std::array<uint64_t, kMostNodes> results{};
  const auto value_of = [&](const Argument& argument) {
    switch (argument.kind) {
      case Argument::kInput: return inputs[argument.number];
      case Argument::kConstant: return code.constants[argument.number];
      case Argument::kNode: return results[argument.number];
      default: return kFirstLane;
    }
  };
  for (size_t index = 0; index < operators_.size(); ++index) {
    std::array<uint64_t, kMostArguments> arguments{};
    std::ranges::transform(code.nodes[index].arguments, arguments.begin(), value_of);
    const std::optional<uint64_t> result = operators_[index](arguments);
    if (!result) return std::nullopt;
    results[index] = *result;
  }
  return value_of(code.result);
}

Inputs draw_inputs(const Shape& shape, const Numbers& numbers, std::mt19937_64& random) {
  const bool is_loose = shape.root().opcode->is(kFloatArithmetic) &&
                        (shape.root().flags & (kAllowContract | kNoNans | kNoInfs)) != 0;
  Inputs inputs;
  for (const Sort& sort : shape.inputs) {
    uint64_t value = random();
    const uint64_t way = random() % 8;
    if (is_loose && !sort.is_mask) {
      value = tame_float(sort.bits, random);
    } else if (way < 2 && !numbers.constants.empty()) {
      value = numbers.constants[random() % numbers.constants.size()] + (random() % 3) - 1;
    } else if (way < 3 && !inputs.empty()) {
      value = inputs[random() % inputs.size()];
    } else if (way < 5) {
      value = static_cast<uint64_t>(prove::edge_pattern(sort.bits, random));
    }
    inputs.push_back(value & low_bits(sort.bits) & ~numbers.zeros[inputs.size()]);
  }
  return inputs;
}

bool will_do(const Shape& shape, uint64_t wanted, std::optional<uint64_t> given) {
  if (!given || wanted == *given) return given.has_value();
  const Node& root = shape.root();
  const ValueType type = root.opcode->operands[0].type;
  if (!root.opcode->is(kFloatArithmetic) || type.kind != ValueType::kFloat) return false;
  const auto both = [&](Value (*test)(Value)) {
    return test(Value::bits(type.bits(), wanted)).is_true() &&
           test(Value::bits(type.bits(), *given)).is_true();
  };
  return both(ops::is_nan) || ((root.flags & kNoSignedZeros) != 0 && both(ops::is_zero));
}

}  // namespace remir::mine
