#include "engine/emulate/unknown.h"

#include <algorithm>

#include "engine/mir/target_hooks.h"

namespace remir {
namespace {

// The second operand of inline assembly, as in LLVM's InlineAsm.h.
constexpr int64_t kAssemblySideEffects = 1, kAssemblyLoads = 8, kAssemblyStores = 16;

bool is_assembly(const Instr& instr) { return instr.is(Common::kInlineAsm); }

const OperandInfo* info_of(const Instr& instr, size_t index) {
  const bool is_listed =
      instr.info != nullptr && index < instr.explicit_count && index < instr.info->operands.size();
  return is_listed ? &instr.info->operands[index] : nullptr;
}

bool is_value(const Operand& operand) {
  return operand.kind <= Operand::kTypedFloat || operand.kind == Operand::kFrameIndex || operand.is_symbol();
}

class Describer {
 public:
  Describer(const Op& op, DecodedFunction& program)
      : op_(op),
        instr_(*op.instr),
        program_(program),
        function_(program.function()),
        hooks_(function_.subtarget().target->hooks) {}

  Unknown describe() {
    if (const std::optional<Operation> operation = program_.machine().operation_of(function_, instr_))
      return describe(*operation);
    unknown_.shape = shape_of(program_, instr_);
    for (size_t i = 0; i < instr_.operands.size(); ++i) add_operand(i);
    if (instr_.info != nullptr) {
      for (const PhysRegId reg : instr_.info->hidden_uses) add_register(Operand::use(Reg{reg}), {});
      for (const PhysRegId reg : instr_.info->hidden_defs) add_register(Operand::def(Reg{reg}), {});
    }
    const auto is_per_lane = [](const Unknown::Place& place) {
      return place.location.is_per_lane || place.is_lane_bit;
    };
    unknown_.is_per_lane |= std::ranges::any_of(unknown_.sources, is_per_lane) ||
                            std::ranges::any_of(unknown_.results, is_per_lane);
    unknown_.reads_other_lanes = instr_.info == nullptr || is_assembly(instr_) || instr_.is(kConvergent);
    add_memory();
    add_jump();
    return std::move(unknown_);
  }

 private:
  Unknown describe(const Operation& operation) {
    for (size_t i = 0; i < instr_.results; ++i) add_operand(i);
    for (const auto& [operand, bits] : operation.sources) {
      const Location location = program_.locations().of(operand);
      const unsigned all = operand.is_reg() ? location.typed_bits : 32;
      unknown_.sources.push_back({.location = location, .bits = bits == 0 ? all : bits});
    }
    add_memory();
    const auto is_volatile = [](const MemOperand& access) {
      return (access.flags & MemOperand::kVolatile) != 0;
    };
    const auto is_invariant = [](const MemOperand& access) {
      return (access.flags & MemOperand::kInvariant) != 0;
    };
    unknown_.shape = operation.shape;
    unknown_.is_per_lane = true;
    unknown_.reads_other_lanes = operation.reads_other_lanes;
    unknown_.reads_mode = !operation.loads && !operation.stores;
    unknown_.reads_memory = operation.loads && std::ranges::none_of(instr_.memory, is_invariant);
    unknown_.stores = operation.stores;
    unknown_.has_side_effects = std::ranges::any_of(instr_.memory, is_volatile);
    return std::move(unknown_);
  }

  void add_operand(size_t index) {
    const Operand& operand = instr_.operands[index];
    if (operand.kind == Operand::kBlock) {
      unknown_.target = function_.block_numbered(operand.value);
      return;
    }
    if (!is_value(operand)) {
      // Metadata changes no value, and is numbered anew in each file.
      const std::string_view text = function_.text(operand.name);
      if (!text.starts_with('!')) unknown_.texts = mix(unknown_.texts, hash_text(text));
      return;
    }
    Unknown::Place place{.operand = index < instr_.explicit_count ? static_cast<int>(index) : -1};
    // A constant stands for the register that it was folded from.
    if (const OperandInfo* info = info_of(instr_, index)) {
      const ClassId reg_class = info->classes[function_.subtarget().mode];
      if (info->kind == OperandKind::kSource) {
        place.bits =
            reg_class != kNoClass ? function_.description().classes[reg_class].bits : info->type.bits();
      }
      place.is_lane_bit = info->type.kind == ValueType::kLaneMask;
      place.commutes = instr_.info->commuted == instr_.info->id &&
                       std::ranges::count(instr_.info->commutes, place.operand) != 0;
    }
    if (operand.is_reg()) return add_register(operand, place);
    place.location = program_.locations().of(operand);
    if (place.bits == 0) place.bits = operand.kind == Operand::kFrameIndex ? 32 : 64;
    unknown_.sources.push_back(place);
  }

  bool is_of_opcode(const Operand& operand) const {
    const OpcodeInfo& info = *instr_.info;
    const auto overlaps = [&](PhysRegId reg) { return function_.description().overlap(reg, operand.reg.id); };
    return operand.is_physical() && operand.reg.id < function_.description().registers.size() &&
           std::ranges::any_of((operand.is_def() ? info.implicit_defs : info.implicit_uses), overlaps);
  }

  // An implicit definition of a whole tuple, beside that of a part, writes no other part.
  bool is_bookkeeping(const Operand& operand) const {
    if (!operand.is_def() || !operand.has(Operand::kImplicit) || instr_.info == nullptr ||
        instr_.is(kVariadic))
      return false;
    const auto is_its_part = [&](const Operand& result) {
      return result.reg == operand.reg || (result.is_physical() && operand.is_physical() &&
                                           function_.description().covers(operand.reg.id, result.reg.id));
    };
    return !is_of_opcode(operand) && std::ranges::any_of(instr_.operands.first(instr_.results), is_its_part);
  }

  void add_register(Operand operand, Unknown::Place place) {
    if (operand.reg.id == 0 || is_bookkeeping(operand)) return;
    const Description& description = function_.description();
    if (operand.is_physical() && operand.reg.id < description.registers.size()) {
      if (operand.reg == hooks_.mode_register()) {
        (operand.is_def() ? unknown_.has_side_effects : unknown_.reads_mode) = true;
        return;
      }
      const Reg mask = hooks_.lane_mask_register(function_.subtarget());
      if (mask.is_physical() && description.overlap(mask.id, operand.reg.id) &&
          (operand.is_def() || place.operand < 0)) {
        (operand.is_def() ? unknown_.writes_lane_mask : unknown_.is_per_lane) = true;
        return;
      }
      // Assembly that lists the stack's registers as clobbered must put them back.
      if (operand.is_def() && operand.has(Operand::kImplicit) && is_assembly(instr_) &&
          hooks_.is_reserved(function_, operand.reg.id)) {
        return;
      }
      if (place.operand < 0) operand.reg.id = program_.machine().register_meant(function_, operand.reg.id);
    }
    place.location = program_.locations().of(operand);
    place.is_lane_bit |= place.location.is_lane_mask;
    place.bits = place.location.typed_bits;
    (operand.is_def() ? unknown_.results : unknown_.sources).push_back(place);
  }

  void add_memory() {
    int64_t assembly = 0;
    if (is_assembly(instr_))
      assembly = instr_.explicit_count > 1 && instr_.operands[1].is_imm() ? instr_.operands[1].value : -1;
    uint8_t flags = 0;
    for (const MemOperand& access : instr_.memory) {
      const std::string_view space = program_.machine().memory_named(access.address_space);
      unknown_.space = &access == instr_.memory.data() || space == unknown_.space ? space : "";
      flags |= access.flags;
    }
    const auto is_frame_index = [](const Operand& operand) { return operand.kind == Operand::kFrameIndex; };
    if (instr_.memory.empty() && std::ranges::any_of(instr_.operands, is_frame_index))
      unknown_.space = kPrivateSpace;
    const bool is_undescribed = instr_.info == nullptr;
    unknown_.reads_memory = (is_undescribed || instr_.is(kMayLoad) || (flags & MemOperand::kLoad) != 0 ||
                             (assembly & kAssemblyLoads) != 0) &&
                            (flags & MemOperand::kInvariant) == 0;
    unknown_.stores =
        instr_.is(kMayStore) || (flags & MemOperand::kStore) != 0 || (assembly & kAssemblyStores) != 0;
    unknown_.has_side_effects |=
        is_undescribed || unknown_.writes_lane_mask ||
        (is_assembly(instr_) ? (assembly & kAssemblySideEffects) != 0 : instr_.is(kHasSideEffects)) ||
        (flags & MemOperand::kVolatile) != 0;
  }

  void add_jump() {
    unknown_.always_jumps = instr_.is(kBarrier);
    if (!instr_.is(kBranch) || unknown_.target != nullptr) return;
    if (instr_.block->successors.size() != 1) throw Undecided(op_.cause);
    unknown_.target = instr_.block->successors[0];
  }

  const Op& op_;
  const Instr& instr_;
  DecodedFunction& program_;
  const Function& function_;
  const TargetHooks& hooks_;
  Unknown unknown_;
};

}  // namespace

Unknown describe_unknown(const Op& op, DecodedFunction& program) { return Describer(op, program).describe(); }

uint64_t shape_of(const DecodedFunction& program, const Instr& instr) {
  const Function& function = program.function();
  if (const std::optional<Operation> operation = program.machine().operation_of(function, instr))
    return operation->shape;
  uint64_t shape = hash_text(instr.opcode);
  for (size_t i = 0; i < instr.explicit_count; ++i) {
    const Operand& operand = instr.operands[i];
    const OperandInfo* info = info_of(instr, i);
    if (operand.kind == Operand::kIntrinsic || operand.kind == Operand::kIntPredicate ||
        operand.kind == Operand::kFloatPredicate || (i == 0 && is_assembly(instr))) {
      shape = mix(shape, hash_text(function.text(operand.name)));
    } else if (operand.is_imm() && info != nullptr && info->has_neutral &&
               info->kind != OperandKind::kSource) {
      shape = mix(shape, operand.value);
    }
  }
  return shape;
}

}  // namespace remir
