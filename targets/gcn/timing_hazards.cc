// The hazards. A pending one's progress is the states since its cause, where they count.
#include <algorithm>
#include <string_view>

#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

constexpr int kClauseReach = 5;  // as far as LLVM looks back
constexpr int64_t kStateIdMask = 63, kTrapStatus = 3;

PhysRegId state_id(const TimingStep& step) { return step.number("simm16") & kStateIdMask; }

const Operand* first_scalar_result(const TimingStep& step) {
  const auto found = std::ranges::find_if(step.instr.operands, [&](const Operand& operand) {
    return operand.is_def() && step.is_scalar(operand);
  });
  return found == step.instr.operands.end() ? nullptr : &*found;
}

bool has_result_in(const TimingStep& step, PhysRegId reg) {
  return std::ranges::any_of(step.instr.operands.first(step.instr.results),
                             [&](const Operand& result) { return step.overlaps(result, reg); });
}

Distance after_vector_write(const TimingStep& step, PhysRegId reg) {
  const TimingCpu& cpu = step.cpu;
  const auto is_it = [&](PhysRegId other) { return cpu.description.overlap(reg, other); };
  if (step.is(Unit::kVmem) && step.reads(reg)) return {5, !cpu.cpus.may_have("has_vmem_read_hazard")};
  if (step.is(Encoding::kDpp) && is_it(cpu.exec)) return {5};
  if ((is_it(cpu.vcc) && step.reads(cpu.vccz)) || (is_it(cpu.exec) && step.reads(cpu.execz)))
    return {5, true};
  if (step.is(TimingClass::kDivFmas) && is_it(cpu.vcc)) return {4};
  if (step.is(TimingClass::kLaneSelect) && step.overlaps(*step.operand("src1"), reg)) return {4};
  return {step.is(Unit::kSmem) && cpu.has_smem_read_hazard && step.reads(reg) ? 4 : 0};
}

Distance after_scalar_write(const TimingStep& step, PhysRegId reg) {
  const TimingCpu& cpu = step.cpu;
  if (step.is(Unit::kSmem))
    return {cpu.has_smem_read_hazard && step.traits.has_descriptor && step.reads(reg) ? 4 : 0};
  if (reg != cpu.m0) return {};
  if (step.is(TimingClass::kMessage) || step.is(TimingClass::kTrace) || step.uses_gds())
    return {1, !cpu.cpus.may_have("has_m0_message_hazard")};
  const bool is_relative = step.is(TimingClass::kM0Relative) || step.is(Encoding::kVintrp) ||
                           step.is(TimingClass::kLoadToLds) || step.reads(cpu.lds_direct);
  return {is_relative ? 1 : 0, !cpu.cpus.may_have("has_m0_relative_hazard")};
}

Distance after_state_write(const TimingStep& step, PhysRegId id) {
  const TimingCpu& cpu = step.cpu;
  if (step.is(TimingClass::kLeaveTrap))
    return {id == kTrapStatus ? 1 : 0, !cpu.cpus.may_have("has_rfe_hazard")};
  if ((!step.is(TimingClass::kGetState) && !step.is(TimingClass::kSetState)) || state_id(step) != id)
    return {};
  return {step.is(TimingClass::kSetState) ? static_cast<int>(greatest_of(cpu.cpus, "setreg_states")) : 2,
          !cpu.has_register_hazards};
}

Distance distance_from(const TimingStep& step, const Pending& cause) {
  constexpr int64_t kOffsetBits = 6;
  switch (cause.kind) {
    case kVgprWrite: return {step.is(Encoding::kDpp) && step.reads(cause.reg) ? 2 : 0};
    case kVectorWriteOfScalar: return after_vector_write(step, cause.reg);
    case kScalarWrite: return after_scalar_write(step, cause.reg);
    case kStoreData:
      return {(step.is_unknown ? step.writes(cause.reg) : step.is_valu() && has_result_in(step, cause.reg))
                  ? (step.cpu.has_forwarding_hazards ? 2 : 1)
                  : 0};
    case kStateWrite: return after_state_write(step, cause.reg);
    case kLongImage: return {step.is_buffer() && (step.number("offset") & kOffsetBits) != 0 ? 1 : 0};
    case kFloatAtomic: return {step.is(TimingClass::kDenormMode) ? 3 : 0};
    default: return {};
  }
}

int longest_distance_from(uint8_t kind) {
  switch (kind) {
    case kMatrixResult:
    case kMatrixAddend: return 20;
    case kVectorWriteOfScalar: return 5;
    case kScalarWrite: return 4;
    case kDotResult:
    case kAccumulatorMove:
    case kFloatAtomic: return 3;
    case kVgprWrite:
    case kStoreData:
    case kStateWrite: return 2;
    default: return 1;
  }
}

void open_distances(TimingStep& step) {
  const TimingCpu& cpu = step.cpu;
  if (step.is(TimingClass::kSetState)) step.open(kStateWrite, state_id(step));
  if (step.is(TimingClass::kFloatAtomic) && cpu.cpus.may_have("has_denorm_mode_hazard"))
    step.open(kFloatAtomic);
  // From six addresses on it takes 16 bytes.
  if (cpu.has_long_image_hazard && step.is(Encoding::kMimg) && step.operand("vaddr5") != nullptr)
    step.open(kLongImage);
  if (!cpu.has_register_hazards) return;
  if (cpu.has_matrix_hazards) open_cdna_distances(step);
  for (const Operand& result : step.instr.operands) {
    if (!result.is_def()) continue;
    if (step.is_vector(result) && cpu.has_dpp_hazard) step.open(kVgprWrite, result.reg.id);
    if (!step.is_scalar(result)) continue;
    if (step.is_valu()) step.open(kVectorWriteOfScalar, result.reg.id);
    if (step.is(Unit::kSalu) && (result.reg.id == cpu.m0 || cpu.has_smem_read_hazard))
      step.open(kScalarWrite, result.reg.id);
  }
  if (!step.is(Unit::kVmem) || !step.instr.is(kMayStore) || step.is(Encoding::kMimg) ||
      !cpu.cpus.may_have("has_store_data_hazard"))
    return;
  const Operand* data = step.operand("vdata");
  const Operand* offset = step.operand("soffset");
  if (data != nullptr && step.is_vector(*data) && cpu.description.registers[data->reg.id].bits > 64 &&
      (offset == nullptr || !offset->is_reg()))
    step.open(kStoreData, data->reg.id);
}

void step_distances(TimingStep& step, int states) {
  if (step.is_valu() || step.is_wait()) step.close(kFloatAtomic);
  std::erase_if(step.pending, [&](Pending& each) {
    if (each.kind < kVgprWrite || each.kind > kFloatAtomic) return false;
    const Distance of_cdna = step.cpu.has_matrix_hazards ? cdna_distance_from(step, each) : Distance();
    for (const Distance distance : {distance_from(step, each), of_cdna}) {
      if (distance.states <= each.progress) continue;
      const uint64_t identity =
          step.identity(each.reg, step.traits.unit, step.traits.timing_class, step.writes(each.reg));
      step.lapses.push_back({.pending = each,
                             .amount = static_cast<uint8_t>(distance.states - each.progress),
                             .cure = "idle",
                             .is_doubtful = distance.is_doubtful,
                             .identity = distance.is_doubtful && step.cpu.has_matrix_hazards ? identity : 0});
    }
    each.progress += states;
    return each.progress >= longest_distance_from(each.kind);
  });
  open_distances(step);
}

void report(TimingStep& step, PendingKind kind, std::string_view cure) {
  step.report(kind, cure, [](PhysRegId /*reg*/) { return true; });
}

// With XNACK a run of accesses may be replayed, so none may overwrite what one of them reads.
void step_clause(TimingStep& step, bool is_member, PendingKind read, PendingKind write) {
  const auto is_broken = [&](const Pending& written) {
    const auto is_read = [&](const Pending& each) {
      return each.kind == read && step.cpu.description.overlap(each.reg, written.reg);
    };
    return written.kind == write && (step.reads(written.reg) || std::ranges::any_of(step.pending, is_read));
  };
  const auto is_overwritten = [&](const Pending& each) { return each.kind == read && step.writes(each.reg); };
  const auto overwrites_own = [&](const Operand& operand) {
    return operand.is_def() && (step.is_scalar(operand) || step.is_vector(operand)) &&
           step.reads(operand.reg.id);
  };
  const bool has_lapse = is_member && step.has(write) &&
                         (step.instr.is(kMayStore) || std::ranges::any_of(step.pending, is_broken) ||
                          std::ranges::any_of(step.pending, is_overwritten) ||
                          std::ranges::any_of(step.instr.operands, overwrites_own));
  if (has_lapse)
    step.lapses.push_back(
        {.pending = *std::ranges::find(step.pending, write, &Pending::kind), .cure = "idle"});
  std::erase_if(step.pending, [&](Pending& each) {
    return (each.kind == read || each.kind == write) &&
           (!is_member || has_lapse || ++each.progress >= kClauseReach);
  });
  for (const Operand& operand : is_member ? step.instr.operands : std::span<Operand>()) {
    if (step.is_scalar(operand) || step.is_vector(operand))
      step.open(operand.is_def() ? write : read, operand.reg.id);
  }
}

// A write of half of $vcc does not set VCCZ, and a scalar load may set it back.
void step_vccz(TimingStep& step) {
  const TimingCpu& cpu = step.cpu;
  const auto names = [&](PhysRegId reg, uint16_t flags) {
    return std::ranges::any_of(step.instr.operands, [&](const Operand& operand) {
      return operand.reg.id == reg && (operand.flags & (Operand::kDef | Operand::kUndef)) == flags;
    });
  };
  if (step.is(TimingClass::kVcczBranch) && names(cpu.vcc, 0)) {
    const auto load = std::ranges::find(step.pending, kScalarAccess, &Pending::kind);
    if (cpu.loads_spoil_vccz && load != step.pending.end())
      step.lapses.push_back({.pending = *load, .cure = "wait"});
    report(step, kStaleVccz, "vcc_write");
    report(step, kUnsureVccz, "vcc_write");
  }
  const bool writes_whole = names(cpu.vcc, Operand::kDef);
  if (writes_whole) {
    step.close(kStaleVccz);
    step.close(kUnsureVccz);
  }
  if (names(cpu.vcc_lo, Operand::kDef) || names(cpu.vcc_hi, Operand::kDef) ||
      (cpu.loads_spoil_vccz && (step.is(Unit::kSmem) || (writes_whole && step.has(kScalarAccess)))))
    step.open(kStaleVccz);
}

void open_scalar_reads(TimingStep& step, PendingKind kind) {
  for (const Operand& source : step.instr.operands) {
    if (!source.is_def() && step.is_scalar(source)) step.open(kind, source.reg.id);
  }
}

void step_permlane(TimingStep& step) {
  if (step.is(TimingClass::kPermlane)) report(step, kCompareToExec, "vector_move");
  if (!step.is_valu() || step.is(TimingClass::kVectorNop)) return;
  step.close(kCompareToExec);
  if (step.writes(step.cpu.exec)) step.open(kCompareToExec);
}

void step_vector_memory_reads(TimingStep& step) {
  if (step.is(Unit::kSalu) || step.is(Unit::kSmem))
    step.report(kVectorMemoryRead, "source_wait", [&](PhysRegId reg) { return has_result_in(step, reg); });
  if (step.is_valu() || (step.is(TimingClass::kWait) && step.last_number() == 0) ||
      step.clears(kMemorySources))
    step.close(kVectorMemoryRead);
  if (step.is(Unit::kVmem) || step.is(Unit::kLds)) open_scalar_reads(step, kVectorMemoryRead);
}

void step_scalar_memory_reads(TimingStep& step) {
  if (const Operand* result = step.is_valu() ? first_scalar_result(step) : nullptr)
    step.report(kScalarMemoryRead, "scalar_move", [&](PhysRegId reg) { return step.overlaps(*result, reg); });
  const bool does_scalar_work =
      step.is(Unit::kSalu) && !step.is(Encoding::kSopp) && !step.is(TimingClass::kNoScalarWork);
  if (step.is_wait() ? drains(step, kScalarAccess) : does_scalar_work) step.close(kScalarMemoryRead);
  if (step.is(Unit::kSmem)) open_scalar_reads(step, kScalarMemoryRead);
}

void step_exec_reads(TimingStep& step) {
  if (!step.is_valu()) {
    if (step.clears(kScalarResults)) step.close(kExecRead);
    if (step.reads(step.cpu.exec)) step.open(kExecRead);
    return;
  }
  if (step.writes(step.cpu.exec)) report(step, kExecRead, "result_wait");
  const Operand* result = first_scalar_result(step);
  if (result != nullptr && result != step.operand("vdst")) step.close(kExecRead);
}

// LDS and vector memory may pass each other across a branch.
void step_branches(TimingStep& step) {
  const bool is_lds = step.is(Unit::kLds);
  const bool is_access = is_lds || step.is(Unit::kVmem);
  if (is_access) report(step, is_lds ? kVectorAndBranch : kLdsAndBranch, "store_wait");
  if (is_access || drains(step, kVectorStore)) {
    for (const PendingKind kind : {kLdsBeforeBranch, kVectorBeforeBranch, kLdsAndBranch, kVectorAndBranch})
      step.close(kind);
    if (is_access) step.open(is_lds ? kLdsBeforeBranch : kVectorBeforeBranch);
  } else if (step.instr.is(kBranch)) {
    if (step.has(kLdsBeforeBranch)) step.open(kLdsAndBranch);
    if (step.has(kVectorBeforeBranch)) step.open(kVectorAndBranch);
  }
}

}  // namespace

void step_hazards(TimingStep& step, int states) {
  const TimingCpu& cpu = step.cpu;
  step_distances(step, states);
  if (step.is(TimingClass::kMeta)) return;
  if (cpu.may_replay) {
    step_clause(step, step.is(Unit::kSmem), kScalarClauseRead, kScalarClauseWrite);
    step_clause(step, step.is(Unit::kVmem) && cpu.cpus.may_have("has_vector_clause_hazard"),
                kVectorClauseRead, kVectorClauseWrite);
  }
  if (cpu.has_stale_vccz) step_vccz(step);
  if (cpu.has_permlane_hazard) step_permlane(step);
  if (cpu.has_vector_memory_hazard) step_vector_memory_reads(step);
  if (cpu.has_scalar_memory_hazard) step_scalar_memory_reads(step);
  if (cpu.has_exec_hazard) step_exec_reads(step);
  if (cpu.has_branch_hazard) step_branches(step);
}

}  // namespace remir::gcn
