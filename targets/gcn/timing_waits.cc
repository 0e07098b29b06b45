// The counters of accesses in flight. A pending access's progress is how many younger ones its counter has.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>

#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

enum Counter : uint8_t {
  kVmCount,
  kSampleCount,
  kRayCount,
  kLgkmCount,
  kScalarCount,
  kExpCount,
  kVsCount,
  kNoCounter
};
using Limits = std::array<int, kNoCounter>;  // -1 where there is none

constexpr int kMostExports = 7;
constexpr uint8_t kMostProgress = 254;
constexpr uint32_t kFlatSpace = 0, kLocalSpace = 3;

Counter counter_of(const TimingCpu& cpu, uint8_t kind) {
  if (kind < kSampleAccess) return kVmCount;
  if (kind < kLdsAccess)
    return !cpu.has_split_counters ? kVmCount : kind < kRayAccess ? kSampleCount : kRayCount;
  if (kind < kPositionExport)
    return cpu.has_split_counters && kind >= kScalarAccess ? kScalarCount : kLgkmCount;
  return kind < kVectorStore ? kExpCount : kind == kVectorStore ? kVsCount : kNoCounter;
}

bool is_one_of(uint8_t kind, std::initializer_list<PendingKind> kinds) {
  return std::ranges::count(kinds, kind) != 0;
}

// It stands for the youngest access of a sort. Those of one sort end in order, but for flat and scalar ones.
bool is_access(uint8_t kind) {
  return (kind >= kPositionExport && kind <= kDirectAccess) ||
         is_one_of(kind, {kVectorAccess, kFlatVectorAccess, kSampleAccess, kRayAccess, kLdsAccess,
                          kFlatLdsAccess, kGdsAccess, kScalarAccess, kMessage, kVectorStore});
}
bool is_result(uint8_t kind) {
  return is_one_of(kind, {kLoadResult, kFlatResult, kSampleResult, kRayResult, kSharedResult, kScalarResult,
                          kDirectResult, kUnknownResult});
}
// The oldest access of which the model cannot tell what waits for it.
bool is_uncounted(uint8_t kind) {
  return is_one_of(kind, {kUncountedVector, kUncountedSample, kUncountedShared});
}

Counter only_counter_of(TimingClass wait) {
  switch (wait) {
    case TimingClass::kWaitVector: return kVmCount;
    case TimingClass::kWaitSample: return kSampleCount;
    case TimingClass::kWaitRay: return kRayCount;
    case TimingClass::kWaitShared: return kLgkmCount;
    case TimingClass::kWaitScalar: return kScalarCount;
    case TimingClass::kWaitExport: return kExpCount;
    case TimingClass::kWaitStore: return kVsCount;
    default: return kNoCounter;
  }
}

Limits limits_of(const TimingStep& step) {
  const int value = static_cast<int>(step.last_number() & 0xffff);
  // A field of all ones waits for nothing.
  const auto field = [](int bits, int most) { return (bits & most) == most ? -1 : bits & most; };
  Limits limits;
  limits.fill(step.is(TimingClass::kWaitAll) ? 0 : -1);
  if (step.is(TimingClass::kWait)) {
    const bool is_gfx11 = step.cpu.has_pipeline_hazards;
    limits[kVmCount] = field(is_gfx11 ? value >> 10 : (value & 15) | value >> 14 << 4,
                             static_cast<int>(greatest_of(step.cpu.cpus, "vmcnt_max")));
    limits[kLgkmCount] =
        field(value >> (is_gfx11 ? 4 : 8), static_cast<int>(greatest_of(step.cpu.cpus, "lgkmcnt_max")));
    limits[kExpCount] = field(value >> (is_gfx11 ? 0 : 4), kMostExports);
  } else if (step.is(TimingClass::kWaitVectorShared) || step.is(TimingClass::kWaitStoreShared)) {
    limits[step.is(TimingClass::kWaitVectorShared) ? kVmCount : kVsCount] = field(value >> 8, 63);
    limits[kLgkmCount] = field(value, 63);
  } else if (step.is(Encoding::kVinterp)) {
    limits[kExpCount] = field(static_cast<int>(step.number("waitexp")), kMostExports);
  } else if (const Counter counter = only_counter_of(step.traits.timing_class); counter != kNoCounter) {
    // Before gfx12 they add a register to their number.
    const Operand& added = step.instr.operands[0];
    if (!added.is_reg() || (step.is_scalar(added) && step.name_of(added.reg.id) == "sgpr_null"))
      limits[counter] = value;
  }
  return limits;
}

bool is_in_order(const TimingStep& step, Counter counter) {
  int sorts = 0;
  for (const Pending& each : step.pending) {
    if (counter_of(step.cpu, each.kind) != counter || !is_access(each.kind)) continue;
    sorts +=
        each.kind == kFlatVectorAccess || each.kind == kFlatLdsAccess || each.kind == kScalarAccess ? 2 : 1;
  }
  return sorts <= 1;
}

// A rewrite may not lower its progress.
Lapse keeping_progress(const Pending& pending) {
  return {.pending = pending,
          .amount = static_cast<uint8_t>(kMostProgress + 1 - pending.progress),
          .is_doubtful = true,
          .identity = pending.reg + 1U};
}

void take_wait(TimingStep& step) {
  const Limits limits = limits_of(step);
  std::array<bool, kNoCounter> in_order{};
  for (uint8_t counter = 0; counter < kNoCounter; ++counter)
    in_order[counter] = is_in_order(step, Counter{counter});
  std::erase_if(step.pending, [&](const Pending& each) {
    if (each.kind == kCallerAccess)
      return step.cpu.has_split_counters ? limits[each.reg] == 0
                                         : limits[kVmCount] == 0 && limits[kLgkmCount] == 0;
    const Counter counter = counter_of(step.cpu, each.kind);
    if (counter == kNoCounter) return each.kind == kUnknownResult;
    if (limits[counter] <= 0) return limits[counter] == 0;
    if (is_uncounted(each.kind)) return step.lapses.push_back(keeping_progress(each)), false;
    return each.kind == kLoadToLds || (in_order[counter] && each.progress >= limits[counter]);
  });
}

// Before gfx12, it writes its result in order with earlier ones of that kind.
std::optional<PendingKind> vector_result(const TimingStep& step) {
  if (!step.is(Unit::kVmem) || step.is(Encoding::kFlat)) return std::nullopt;
  if (step.is(TimingClass::kRay)) return kRayResult;
  return step.is(TimingClass::kSample) ? kSampleResult : kLoadResult;
}

bool depends_on_register(const TimingStep& step, const Pending& pending) {
  const Instr& instr = step.instr;
  const bool accesses = !step.is_unknown && instr.is(kMayLoad | kMayStore);
  for (size_t index = 0; index < instr.operands.size(); ++index) {
    const Operand& operand = instr.operands[index];
    if (!step.overlaps(operand, pending.reg)) continue;
    // A callee starts with a wait, and an access names whole tuples only for LLVM's books.
    if (operand.has(Operand::kImplicit) && (instr.is(kCall) || (accesses && step.is_vector(operand))))
      continue;
    if (operand.is_def()) {
      const std::optional<PendingKind> own = vector_result(step);
      if (!own || !step.cpu.writes_in_order || (pending.kind != *own && pending.kind != kFlatResult))
        return true;
      continue;
    }
    // A load of half a register does not read the other half.
    const bool is_kept_half = accesses && !instr.is(kMayStore) && index < instr.info->operands.size() &&
                              instr.info->operands[index].tied_to >= 0;
    if (pending.kind != kLockedSource && !is_kept_half) return true;
  }
  return false;
}

bool may_access(const Instr& instr, bool is_lds) {
  return instr.memory.empty() || std::ranges::any_of(instr.memory, [&](const MemOperand& memory) {
           return memory.address_space == kFlatSpace || (memory.address_space == kLocalSpace) == is_lds;
         });
}

bool waits_for_access(const TimingStep& step, uint8_t kind) {
  constexpr int64_t kMessageMask = 15, kGeometryDone = 3;
  const Counter counter = counter_of(step.cpu, kind);
  if (step.is(TimingClass::kBarrier)) return step.cpu.waits_before_barrier;
  if (step.instr.is(kReturn))
    return !step.instr.is(kCall) && !step.is(TimingClass::kEnd) && counter != kVsCount;
  if (counter == kVmCount)
    return step.is(TimingClass::kInvalidate) ||
           (step.is(TimingClass::kMessage) && !step.cpu.has_pipeline_hazards &&
            (step.last_number() & kMessageMask) == kGeometryDone);
  // These read the lane mask late.
  return counter == kExpCount && kind != kStoreLock && kind != kDirectAccess && step.writes(step.cpu.exec);
}

bool must_wait_for(const TimingStep& step, const Pending& pending) {
  if (is_access(pending.kind)) return waits_for_access(step, pending.kind);
  if (is_result(pending.kind) || pending.kind == kLockedSource) return depends_on_register(step, pending);
  if (pending.kind == kMutableScalarLoad) return step.instr.is(kMayStore) && !step.is(Unit::kLds);
  if (pending.kind == kLoadToLds)
    return (step.is(Unit::kLds) || step.is(Encoding::kFlat)) && may_access(step.instr, true);
  return pending.kind == kCallerAccess || pending.kind == kAlwaysGds;
}

// A load of half a register may write the other half back.
bool touches_other_half(const TimingStep& step, const Pending& load) {
  if (!step.cpu.loads_whole_registers || !is_result(load.kind) || !step.is(Unit::kValu)) return false;
  const std::string_view name = step.name_of(load.reg);
  if (!name.ends_with("_lo16") && !name.ends_with("_hi16")) return false;
  const PhysRegId whole = step.cpu.named(name.substr(0, name.find('_')));
  return step.reads(whole) || step.writes(whole);
}

void find_lapses(TimingStep& step) {
  std::erase_if(step.pending, [&](const Pending& each) {
    if (each.kind >= kFirstHazard) return false;
    if (!must_wait_for(step, each)) {
      // It may be a wait itself.
      if ((step.is_unknown && each.reg != 0) || touches_other_half(step, each))
        step.lapses.push_back(keeping_progress(each));
      return false;
    }
    const bool is_doubtful =
        each.kind == kMutableScalarLoad || each.kind == kLoadToLds || each.kind == kUnknownResult;
    step.lapses.push_back({.pending = each,
                           .cure = each.kind == kVectorStore ? "store_wait" : "wait",
                           .is_doubtful = is_doubtful});
    return true;
  });
}

void advance_counter(TimingStep& step, Counter counter) {
  for (Pending& each : step.pending) {
    if (counter_of(step.cpu, each.kind) == counter && each.progress < kMostProgress) ++each.progress;
  }
  // The hardware stalls sooner than let this one overflow.
  if (counter == kExpCount)
    std::erase_if(step.pending, [&](const Pending& each) {
      return counter_of(step.cpu, each.kind) == kExpCount && each.progress >= kMostExports;
    });
}

void count(TimingStep& step, PendingKind access) {
  advance_counter(step, counter_of(step.cpu, access));
  step.open(access);
}

void open_results(TimingStep& step, PendingKind kind) {
  for (const Operand& result :
       step.instr.operands.first(step.is_unknown ? step.instr.operands.size() : step.instr.results)) {
    if (result.is_def() && (step.is_vector(result) || step.is_scalar(result))) step.open(kind, result.reg.id);
  }
}

void open_uncounted(TimingStep& step, PendingKind kind) {
  if (!step.has(kind)) step.open(kind);
}

void lock_sources(TimingStep& step, PendingKind access) {
  count(step, access);
  for (const Operand& source : step.instr.explicit_operands()) {
    const bool is_locked = access != kStoreLock || &source == step.operand("vdata");
    if (!source.is_def() && step.is_vector(source) && is_locked) step.open(kLockedSource, source.reg.id);
  }
}

void start_vector_access(TimingStep& step) {
  const Instr& instr = step.instr;
  const bool is_flat = step.is(Encoding::kFlat);
  const bool reaches_lds = is_flat && may_access(instr, true);
  const bool reaches_memory = !is_flat || may_access(instr, false);
  const bool is_unordered = reaches_lds && reaches_memory && step.cpu.cpus.may_have("has_unordered_flat");
  const bool stores =
      (instr.is(kMayStore) && !step.is(TimingClass::kLoadToLds) && !step.is(TimingClass::kSample)) ||
      step.is(TimingClass::kWriteBack);
  if (reaches_memory && stores && instr.results == 0 && step.cpu.has_store_counter) {
    count(step, kVectorStore);
  } else if (reaches_memory) {
    const PendingKind result = vector_result(step).value_or(kFlatResult);
    const PendingKind own = result == kSampleResult ? kSampleAccess
                            : result == kRayResult  ? kRayAccess
                                                    : kVectorAccess;
    count(step, is_unordered ? kFlatVectorAccess : step.cpu.has_split_counters ? own : kVectorAccess);
    open_results(step, result);
  }
  if (reaches_lds) {
    count(step, is_unordered ? kFlatLdsAccess : kLdsAccess);
    open_results(step, kSharedResult);
  }
  if (step.is(TimingClass::kLoadToLds)) {
    step.open(kLoadToLds);
    open_uncounted(step, kUncountedVector);
  }
  if (stores && !is_flat && step.cpu.cpus.may_have("stores_lock_data")) lock_sources(step, kStoreLock);
}

PendingKind export_kind(int64_t target) {
  constexpr int64_t kFirstPosition = 12, kLastPosition = 16, kFirstParameter = 32;
  if (target >= kFirstParameter) return kParameterExport;
  return target >= kFirstPosition && target <= kLastPosition ? kPositionExport : kOtherExport;
}

void start_accesses(TimingStep& step) {
  const auto is_mutable = [](const MemOperand& memory) {
    return (memory.flags & MemOperand::kInvariant) == 0;
  };
  if (step.is_unknown) {
    open_results(step, kUnknownResult);
    open_uncounted(step, kUncountedVector);
    open_uncounted(step, kUncountedShared);
    if (step.cpu.has_split_counters) open_uncounted(step, kUncountedSample);
  } else if (step.instr.is(kCall)) {
    // A callee waits before it returns, but not for stores that are counted apart.
    std::erase_if(step.pending, [](const Pending& each) { return each.kind < kFirstHazard; });
    if (step.cpu.has_store_counter) step.open(kVectorStore);
  } else if (step.is(TimingClass::kCountedInvalidate)) {
    advance_counter(step, kVmCount);
  } else if (step.is(Unit::kVmem) && !step.is(TimingClass::kInvalidate) &&
             !step.is(TimingClass::kUncountedCacheControl)) {
    start_vector_access(step);
  } else if (step.is(Encoding::kLdsdir)) {
    count(step, kDirectAccess);
    open_results(step, kDirectResult);
  } else if (step.is(Unit::kLds)) {
    count(step, step.uses_gds() ? kGdsAccess : kLdsAccess);
    open_results(step, kSharedResult);
    if (step.uses_gds()) lock_sources(step, kGdsLock);
    if (step.is(TimingClass::kAlwaysGds)) step.open(kAlwaysGds);
  } else if (step.is(Unit::kSmem) || step.is(TimingClass::kScalarAnswer)) {
    count(step, kScalarAccess);
    open_results(step, kScalarResult);
    if (step.instr.results != 0 && std::ranges::any_of(step.instr.memory, is_mutable))
      step.open(kMutableScalarLoad);
  } else if (step.is(Unit::kExport)) {
    lock_sources(step, export_kind(step.number("tgt")));
  } else if (step.is(TimingClass::kMessage)) {
    count(step, kMessage);
    open_results(step, kScalarResult);
  }
}

}  // namespace

bool drains(const TimingStep& step, PendingKind kind) {
  return step.is_wait() && limits_of(step)[counter_of(step.cpu, kind)] == 0;
}

PendingList callers_accesses(const TimingCpu& cpu) {
  PendingList pending;
  if (cpu.has_store_counter) pending.push_back({kVectorStore});
  pending.push_back({kCallerAccess, kVmCount});
  for (const Counter counter : {kSampleCount, kRayCount, kLgkmCount, kScalarCount, kExpCount}) {
    const bool exists =
        counter == kLgkmCount || counter == kScalarCount || cpu.cpus.has_feature("image-insts");
    if (cpu.has_split_counters && exists) pending.push_back({kCallerAccess, counter});
  }
  return pending;
}

void step_waits(TimingStep& step) {
  if (step.is_wait()) return take_wait(step);
  if (step.is(Encoding::kVinterp)) take_wait(step);
  find_lapses(step);
  start_accesses(step);
}

}  // namespace remir::gcn
