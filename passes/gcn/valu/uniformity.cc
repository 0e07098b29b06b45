// `is_uniform(%x)`: whether all active lanes are known to hold one value where the matched line reads it.
#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "engine/emulate/machine.h"
#include "engine/emulate/meaning_cache.h"
#include "engine/match/extern_analysis.h"
#include "engine/match/match.h"
#include "passes/gcn/valu/divergent_flow.h"
#include "passes/gcn/valu/lane_masks.h"
#include "targets/gcn/attributes.h"

namespace remir::gcn {
namespace {

bool looks_at_lane(const Expr& expr) {
  const auto call = static_cast<MeaningCall>(expr.slot);
  if (expr.kind == Expr::kHostCall && call != MeaningCall::kLoad && call != MeaningCall::kAnyBits)
    return true;
  return std::ranges::any_of(expr.arguments, looks_at_lane);
}

bool is_alike_in_all_lanes(const MeaningStep& step) {
  return (step.kind == MeaningStep::kLet || step.kind == MeaningStep::kWrite ||
          step.kind == MeaningStep::kRefuse) &&
         !(step.guard && looks_at_lane(*step.guard)) && std::ranges::none_of(step.values, looks_at_lane);
}

// Each lane has a stack of its own, which a flat pointer or a descriptor may lead to.
bool loads_shared_memory(const Instr& load) {
  constexpr uint32_t kGlobal = 1, kLocal = 3, kConstant = 4, kConstant32 = 6;
  return !load.memory.empty() && std::ranges::all_of(load.memory, [&](const MemOperand& access) {
    return std::ranges::count(std::array{kGlobal, kLocal, kConstant, kConstant32}, access.address_space) != 0;
  });
}

// Walks back from one value through all that it is made of. The class of a virtual register says nothing,
// since an SGPR may be yet to move.
class UniformWalk {
 public:
  UniformWalk(Rewriter& rewriter, const DivergentFlow& flow)
      : rewriter_(rewriter), function_(rewriter.function), flow_(flow) {}

  bool holds_for(const Instr& reader, const Operand& operand) {
    if (!need(reader, operand, kValue)) return false;
    while (!waiting_.empty()) {
      const auto [def, reg, view] = waiting_.back();
      waiting_.pop_back();
      if (seen_.size() > kMostSteps || !follow(*def, reg, view)) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kMostSteps = 4096;
  // What the lanes must agree on: the whole value, or each its own bit of a mask.
  enum View : uint8_t { kValue, kOwnBit };
  using Step = std::tuple<const Instr*, Reg, View>;

  bool need(const Instr& reader, const Operand& operand, View view) {
    if (!operand.is_reg())
      return view == kValue || (operand.is_imm() && (operand.value == 0 || operand.value == -1));
    if (operand.reg == Reg{}) return true;
    if (operand.is_physical() && function_.bits(operand) != 1 && !is_vcc(function_, operand.reg)) {
      return view == kValue ? !rewriter_.hooks.is_per_lane(function_, operand.reg)
                            : is_exec(function_, operand.reg);
    }
    const Instr* def = definition_of(rewriter_, reader, operand.reg);
    if (def == nullptr || (view == kOwnBit && operand.subreg != 0) ||
        flow_.leaves_loop(*def->block, *reader.block))
      return false;
    if (seen_.emplace(def, operand.reg.id, view).second) waiting_.emplace_back(def, operand.reg, view);
    return true;
  }

  bool need_sources(const Instr& instr, View view) {
    return std::ranges::all_of(instr.operands, [&](const Operand& operand) {
      if (operand.is_def() || operand.kind == Operand::kBlock) return true;
      return need(instr, operand, operand.has(Operand::kImplicit) ? kValue : view);
    });
  }

  bool follow(const Instr& def, Reg reg, View view) {
    if (def.info == nullptr || def.is(kCall | kGeneric | kMayStore)) return false;
    if (def.is(Common::kImplicitDef)) return true;
    if (def.is(Common::kPhi))
      return (def.explicit_count == 3 || !flow_.is_join(*def.block)) && need_sources(def, view);
    if (def.is(Common::kCopy)) return follow_copy(def, view);
    if (def.is(Common::kRegSequence, Common::kInsertSubreg, Common::kExtractSubreg))
      return view == kValue && need_sources(def, kValue);
    const Unit unit = traits_of(def).unit;
    if (unit != Unit::kSalu && unit != Unit::kSmem) return follow_vector(def, reg, view);
    const bool keeps_own_bits = def.is(kMove) || is_mask_logic(def) || def.opcode.starts_with("S_CSELECT_B");
    return (view == kValue || keeps_own_bits) && !rewriter_.hooks.is_per_lane(function_, reg) &&
           need_sources(def, view);
  }

  bool follow_copy(const Instr& copy, View view) {
    const Operand& to = copy.operands[0];
    const Operand& from = copy.operands[1];
    const bool is_number =
        from.is_reg() && rewriter_.hooks.is_per_lane(function_, from.reg) && function_.bits(from) != 1;
    if (from.is_physical() && function_.bits(from) == 1)
      return (view == kValue || is_saved_as_mask(function_, to)) && need(copy, from, kValue);
    if (function_.bits(to) == 1) return need(copy, from, is_number ? kValue : kOwnBit);
    return need(copy, from, function_.bits(from) == 1 ? kOwnBit : view);
  }

  bool follow_vector(const Instr& def, Reg reg, View view) {
    const bool is_scalar = !rewriter_.hooks.is_per_lane(function_, reg);
    if (def.opcode == "V_READFIRSTLANE_B32") return view == kValue;
    if (def.opcode == "V_READLANE_B32") return view == kValue && need(def, def.operands[2], kValue);
    const bool is_mask = is_scalar && !def.opcode.starts_with("V_S_");
    if (view == (is_mask ? kValue : kOwnBit)) return is_mask && def.opcode.starts_with("V_CMP");
    const Meaning* meaning = meaning_of(def);
    if (meaning == nullptr || meaning->reach != Meaning::kActiveLanes ||
        !std::ranges::all_of(meaning->steps, is_alike_in_all_lanes) || def.is(kHasSideEffects) ||
        (def.is(kMayLoad) && !loads_shared_memory(def)))
      return false;
    for (size_t index = def.results; index < def.operands.size(); ++index) {
      const Operand& operand = def.operands[index];
      if (!operand.is_def() && !need(def, operand, reads_own_bit(function_, def, index) ? kOwnBit : kValue))
        return false;
    }
    return true;
  }

  const Meaning* meaning_of(const Instr& instr) const {
    const Registry* registry = rewriter_.run.registry;
    if (registry == nullptr || registry->meanings_of == nullptr ||
        !function_.subtarget().target->machine->keeps_meaning(function_, instr))
      return nullptr;
    const auto known = [&](const Port& port) -> std::optional<Value> {
      if (port.view != Port::kSize) return std::nullopt;
      const bool is_explicit = port.operand >= 0 && port.operand < instr.explicit_count;
      const Operand operand = is_explicit ? instr.operands[port.operand] : Operand::use({port.reg});
      return Value::integer(operand.is_reg() ? function_.bits(operand) : 64);
    };
    try {
      return cached_meaning(registry->meanings_of(function_), {function_.subtarget(), *instr.info}, known);
    } catch (const Undecided&) {
      return nullptr;
    }
  }

  Rewriter& rewriter_;
  const Function& function_;
  const DivergentFlow& flow_;
  std::set<std::tuple<const Instr*, uint32_t, View>> seen_;
  std::vector<Step> waiting_;
};

class Uniformity final : public ExternAnalysis {
 public:
  explicit Uniformity(const Function& function) : flow_(function) {}

  Value call(Match& match, std::span<const Value> arguments) override {
    const Bound* value = match.bound(arguments[0]);
    if (value == nullptr || value->reader == nullptr) return {};
    return Value::boolean(flow_.is_structured() &&
                          UniformWalk(match.rewriter, flow_).holds_for(*value->reader, value->operand));
  }

 private:
  DivergentFlow flow_;
};

}  // namespace

void add_uniformity(Registry& registry) { registry.add_extern("is_uniform", make_analysis<Uniformity>); }

}  // namespace remir::gcn
