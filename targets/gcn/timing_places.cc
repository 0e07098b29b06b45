// Instructions that others count, or whose hazards are not modelled, stay where they are: each has a doubtful
// lapse whose identity is its neighbourhood, so any change there is a new lapse.
#include <algorithm>
#include <cstdint>
#include <optional>

#include "engine/base/text.h"
#include "targets/gcn/delay.h"
#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

constexpr int kDelayReach = 4;  // in vector instructions
constexpr int kExportSequenceLength =
    6;  // the priority lowered, a wait, two no-ops, the priority raised, and what follows
constexpr int64_t kClauseMask = 63;

// It differs between neighbours, and is the same for what a rewrite makes of one.
PhysRegId mark_of(const TimingStep& step) {
  return static_cast<PhysRegId>(reinterpret_cast<uintptr_t>(step.instr.source.data()));
}

// An instruction's own text, but for flags such as `killed`.
uint64_t contents_of(const Instr& instr) {
  size_t hash = boost::hash_value(instr.opcode);
  for (const Operand& operand : instr.explicit_operands())
    boost::hash_combine(hash, operand.is_reg() ? operand.reg.id : operand.value);
  return hash;
}

void keep_behind_previous(TimingStep& step, const Pending& cause) {
  if (!step.has(kPrevious)) step.keep(cause);
  for (const Pending& previous : step.pending) {
    if (previous.kind == kPrevious) step.keep(cause, previous.reg);
  }
}

void keep_whole(TimingStep& step, const Pending& cause) {
  keep_behind_previous(step, cause);
  step.keep(cause, contents_of(step.instr));
}

// A window's `reg` is its length.
void step_windows(TimingStep& step) {
  for (const Pending& window : step.pending) {
    if (window.kind == kDelay) keep_behind_previous(step, window);
    if (window.kind == kClause || window.kind == kExportSequence) keep_whole(step, window);
  }
  std::erase_if(step.pending, [](Pending& each) {
    return each.kind >= kClause && each.kind <= kExportSequence && ++each.progress >= each.reg;
  });
  if (step.is(TimingClass::kClause)) step.open(kClause, (step.last_number() & kClauseMask) + 1);
  if (step.is(Unit::kExport) && step.cpu.has_export_sequence)
    step.open(kExportSequence, kExportSequenceLength);
}

void step_delays(TimingStep& step) {
  if (const std::optional<Delay> delay = delay_of(step.function, step.instr)) {
    step.open(kDelay, delay->skip + 1);
    // Transcendental instructions are counted apart, and may be further back.
    const auto reach = [](int64_t dependence) {
      return dependence < 8 ? std::min<int64_t>(dependence, kDelayReach) : 0;
    };
    for (const Pending& work : step.pending) {
      if (work.kind == kRecentVectorWork &&
          work.progress < std::max(reach(delay->first), reach(delay->second)))
        step.keep(work, work.reg, work.progress);
    }
  }
  if (!step.is(Unit::kValu)) return;
  step.advance(kRecentVectorWork, kDelayReach);
  step.open(kRecentVectorWork, mark_of(step));
}

bool shifts_by_last_of_block(const TimingStep& step) {
  if (!step.is(TimingClass::kLongShift) || !step.cpu.cpus.may_have("has_shift_hazard")) return false;
  const Operand& amount = *step.operand("src0");
  return step.is_vector(amount) &&
         parse_number<int>(step.name_of(amount.reg.id).substr(4)).value_or(0) % 8 == 7;
}

}  // namespace

void step_places(TimingStep& step, bool is_unmodelled) {
  const TimingCpu& cpu = step.cpu;
  const Pending unmodelled{.kind = kUnmodelled};
  // Another opcode may take other passes.
  if (step.is(TimingClass::kMatrix) || shifts_by_last_of_block(step))
    step.keep(unmodelled, contents_of(step.instr));
  if (!cpu.has_clauses) return;
  // llc puts a no-op or a wait just before some of these.
  const bool needs_previous =
      cpu.has_pipeline_hazards && (step.is(TimingClass::kMessage) || step.is(TimingClass::kGetState));
  if (is_unmodelled || needs_previous) keep_whole(step, unmodelled);
  step_windows(step);
  if (cpu.has_pipeline_hazards) step_delays(step);
  step.close(kPrevious);
  step.open(kPrevious, mark_of(step));
}

}  // namespace remir::gcn
