// The dependences between the arithmetic pipelines that RDNA 3 and 4 do not check.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/base/text.h"
#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

// In vector instructions.
constexpr int kTranscendentalReach = 6, kForwardingReach = 9;

bool settles_vector_results(const TimingStep& step) {
  return step.is_vector_access() || step.clears(kVectorResults);
}

// Its result is safe after five vector instructions, or two more of its kind.
void step_transcendentals(TimingStep& step) {
  for (const PendingKind kind : {kLatestTranscendental, kEarlierTranscendental}) {
    if (settles_vector_results(step)) step.close(kind);
    if (!step.is(Unit::kValu)) continue;
    step.report(kind, "", [&](PhysRegId reg) { return step.reads_as_source(reg); });
    step.advance(kind, kTranscendentalReach);
  }
  if (!step.is(TimingClass::kTranscendental)) return;
  step.close(kEarlierTranscendental);
  for (Pending& each : step.pending) {
    if (each.kind == kLatestTranscendental) each.kind = kEarlierTranscendental;
  }
  step.open_vector_results(kLatestTranscendental);
}

void step_wave_matrices(TimingStep& step) {
  if (!step.is(Unit::kValu)) return;
  const bool is_matrix = step.is(TimingClass::kWaveMatrix);
  step.report(kWaveMatrixResult, "", [&](PhysRegId reg) {
    const auto is_in = [&](Name name) {
      return step.operand(name) != nullptr && step.overlaps(*step.operand(name), reg);
    };
    // The third source of a sparse one is an index.
    return is_matrix &&
           (is_in("src0") || is_in("src1") || (step.operand("srcTiedDef") != nullptr && is_in("src2")));
  });
  step.close(kWaveMatrixResult);
  if (is_matrix) step.open_vector_results(kWaveMatrixResult);
}

// One source is written just before a scalar write of $exec, and another just after.
void step_partial_forwarding(TimingStep& step) {
  if (step.is(Unit::kSalu) && step.writes(step.cpu.exec)) {
    for (const Pending& write : PendingList(step.pending)) {
      if (write.kind == kRecentVectorWrite) step.open(kWriteBeforeExec, write.reg, write.progress);
    }
  }
  const auto is_read = [&](const Pending& write, PendingKind kind) {
    return write.kind == kind && step.reads_as_source(write.reg);
  };
  for (const Pending& before : step.pending) {
    if (!step.is(Unit::kValu) || !is_read(before, kWriteBeforeExec)) continue;
    for (const Pending& after : step.pending) {
      if (is_read(after, kRecentVectorWrite) && after.progress < before.progress)
        step.keep(before, before.reg, before.progress, after.reg, after.progress);
    }
  }
  for (const PendingKind kind : {kRecentVectorWrite, kWriteBeforeExec}) {
    if (settles_vector_results(step)) step.close(kind);
    if (step.is(Unit::kValu)) step.advance(kind, kForwardingReach);
  }
  if (step.is(Unit::kValu)) step.open_vector_results(kRecentVectorWrite);
}

// The even SGPR that starts the pair in which the operand starts, or $vcc. LLVM's books add other implicit
// ones.
std::optional<PhysRegId> pair_of(const TimingStep& step, const Operand& operand) {
  if (!step.is_scalar(operand)) return std::nullopt;
  if (step.overlaps(operand, step.cpu.vcc)) return step.cpu.vcc;
  std::string_view name = step.name_of(operand.reg.id);
  if (operand.has(Operand::kImplicit)) return std::nullopt;
  // LLVM takes each of these for the first pair.
  if (name.starts_with("ttmp")) return step.cpu.named("sgpr0");
  if (!name.starts_with("sgpr")) return std::nullopt;
  name.remove_prefix(4);
  const std::optional<int> number = parse_number<int>(take_until(name, '_'));
  return number ? step.cpu.description.find_register(fmt::format("sgpr{}", *number & ~1)) : std::nullopt;
}

void settle_scalars(TimingStep& step, bool by_scalar, bool of_vcc, bool of_others) {
  std::erase_if(step.pending, [&](const Pending& each) {
    if (each.kind != kUnsettledByVector) return each.kind == kUnsettledByScalar && by_scalar;
    return step.cpu.description.overlap(each.reg, step.cpu.vcc) ? of_vcc : of_others;
  });
}

void settle_by_wait(TimingStep& step) {
  settle_scalars(step, step.clears(kScalarResults), step.clears(kVectorVccResults),
                 step.clears(kVectorScalarResults));
}

// A call or a return hands all of them on.
void keep_unsettled_reads(TimingStep& step) {
  const bool leaves = step.instr.is(kCall | kReturn) && !step.is(TimingClass::kEnd);
  for (const Pending& write : step.pending) {
    const auto reads_it = [&](const Operand& source) {
      return !source.is_def() && step.overlaps(source, write.reg) && pair_of(step, source);
    };
    if ((write.kind == kUnsettledByScalar || write.kind == kUnsettledByVector) &&
        (leaves || std::ranges::any_of(step.instr.operands, reads_it)))
      step.keep(write, write.reg);
  }
}

void open_unsettled(TimingStep& step, PhysRegId reg) {
  step.open(step.is(Unit::kSalu) ? kUnsettledByScalar : kUnsettledByVector, reg);
}

// In wave64, the first write of a lane mask that has been read must be waited for.
void step_mask_writes(TimingStep& step) {
  settle_by_wait(step);
  keep_unsettled_reads(step);
  if (!step.is(Unit::kSalu) && !step.is(Unit::kValu)) return;
  for (const Operand& result : step.instr.operands) {
    const auto is_overwritten = [&](const Pending& read) {
      return read.kind == kMaskRead && step.overlaps(result, read.reg);
    };
    if (!result.is_def() || std::ranges::none_of(step.pending, is_overwritten)) continue;
    // The other half of a mask may still be overwritten.
    if (step.cpu.description.registers[result.reg.id].bits >= 64) std::erase_if(step.pending, is_overwritten);
    open_unsettled(step, result.reg.id);
  }
  if (!step.is(TimingClass::kMasked) && !step.is(TimingClass::kDivFmas)) return;
  const Operand* mask = step.is(TimingClass::kMasked) ? step.operand("src2") : nullptr;
  if (mask == nullptr || step.is_scalar(*mask))
    step.open(kMaskRead, mask != nullptr ? mask->reg.id : step.cpu.vcc);
}

// Once a vector instruction has read a pair of SGPRs, each write of it must be waited for.
void step_pair_writes(TimingStep& step) {
  settle_by_wait(step);
  if (step.is(Unit::kSmem) || step.is_buffer() || step.is(Encoding::kMimg))
    settle_scalars(step, true, true, true);
  const auto was_read = [&](PhysRegId pair) {
    return step.has(kAnyPairRead) ||
           std::ranges::binary_search(step.pending, Pending{kPairRead, pair}.key(), {}, &Pending::key);
  };
  if (!step.is(Unit::kSalu) && !step.is(Unit::kValu) && !step.instr.is(kCall | kReturn)) return;
  for (const Operand& source : step.instr.operands) {
    const std::optional<PhysRegId> pair = source.is_def() ? std::nullopt : pair_of(step, source);
    if (!pair) continue;
    if (!was_read(*pair)) {
      if (step.is(Unit::kValu)) step.open(kPairRead, *pair);
    } else if (step.is(Unit::kSalu)) {
      settle_scalars(step, false, *pair == step.cpu.vcc, *pair != step.cpu.vcc);
    }
  }
  keep_unsettled_reads(step);
  if (step.instr.is(kCall)) step.open(kAnyPairRead);
  for (const Operand& result : step.instr.operands) {
    const std::optional<PhysRegId> pair = result.is_def() ? pair_of(step, result) : std::nullopt;
    if (pair && was_read(*pair)) open_unsettled(step, result.reg.id);
  }
}

}  // namespace

void step_pipelines(TimingStep& step) {
  const TimingCpu& cpu = step.cpu;
  if (cpu.has_transcendental_hazard) step_transcendentals(step);
  step_wave_matrices(step);
  if (cpu.has_half_wave_hazards) {
    step_partial_forwarding(step);
    step_mask_writes(step);
  }
  if (cpu.has_pair_hazard) step_pair_writes(step);
}

}  // namespace remir::gcn
