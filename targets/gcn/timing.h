#pragma once

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "engine/mir/function.h"
#include "engine/mir/timing_model.h"
#include "targets/gcn/attributes.h"

// The parts of GCN's timing model. Its facts are those of LLVM's SIInsertWaitcnts, GCNHazardRecognizer and
// AMDGPUWaitSGPRHazards. What only the ISA manuals ask for is doubtful, since llc's code does without it.
namespace remir::gcn {

enum PendingKind : uint8_t {
  // On `vmcnt`.
  kVectorAccess,
  kFlatVectorAccess,
  kLoadResult,
  kFlatResult,
  kLoadToLds,
  kUncountedVector,
  // On it too, but on gfx12 on `samplecnt` and on `bvhcnt`.
  kSampleAccess,
  kSampleResult,
  kUncountedSample,
  kRayAccess,
  kRayResult,
  // On `lgkmcnt`.
  kLdsAccess,
  kFlatLdsAccess,
  kGdsAccess,
  kSharedResult,
  kAlwaysGds,
  kUncountedShared,
  // On it too, but on gfx12 on `kmcnt`.
  kScalarAccess,
  kMessage,
  kScalarResult,
  kMutableScalarLoad,
  // On `expcnt`.
  kPositionExport,
  kParameterExport,
  kOtherExport,
  kGdsLock,
  kStoreLock,
  kDirectAccess,
  kDirectResult,
  kLockedSource,
  // On `vscnt`.
  kVectorStore,
  // On any counter. Where each has its own wait, `reg` tells the caller's apart.
  kCallerAccess,
  kUnknownResult,

  // Hazards that a distance ends.
  kVgprWrite,
  kVectorWriteOfScalar,
  kScalarWrite,
  kStoreData,
  kStateWrite,
  kLongImage,
  kForwardedResult,
  kPartialResult,
  kMatrixResult,
  kMatrixAddend,
  kDotResult,
  kAccumulatorMove,
  kFloatAtomic,
  // Hazards that a certain instruction ends.
  kScalarClauseRead,
  kScalarClauseWrite,
  kVectorClauseRead,
  kVectorClauseWrite,
  kStaleVccz,
  kUnsureVccz,
  kCompareToExec,
  kVectorMemoryRead,
  kScalarMemoryRead,
  kExecRead,
  kLdsBeforeBranch,
  kVectorBeforeBranch,
  kLdsAndBranch,
  kVectorAndBranch,
  kSplitPcAddress,
  // Between the pipelines of RDNA 3 and 4.
  kLatestTranscendental,
  kEarlierTranscendental,
  kWaveMatrixResult,
  kRecentVectorWrite,
  kWriteBeforeExec,
  kMaskRead,
  kPairRead,
  kAnyPairRead,
  kUnsettledByScalar,
  kUnsettledByVector,
  // What must stay in its place. `reg` marks an instruction.
  kPrevious,
  kRecentVectorWork,
  kClause,
  kDelay,
  kExportSequence,
  kUnmodelled,
};
inline constexpr PendingKind kFirstHazard = kVgprWrite;

// What the model asks of the CPU. If none is named, what any of them needs.
struct TimingCpu {
  PhysRegId named(Name name) const { return description.find_register(name).value_or(0); }

  const Subtarget& cpus;
  const Description& description = cpus.description();
  bool may_replay = cpus.may_have_feature("xnack");
  bool has_store_counter = cpus.has_feature("vscnt");
  bool waits_before_barrier =
      !cpus.has_feature("back-off-barrier") && !cpus.has_feature("auto-waitcnt-before-barrier");
  bool has_permlane_hazard = cpus.may_have_feature("vcmpx-permlane-hazard");
  bool has_vector_memory_hazard = cpus.may_have_feature("vmem-to-scalar-write-hazard");
  bool has_scalar_memory_hazard = cpus.may_have_feature("smem-to-vector-write-hazard");
  bool has_exec_hazard = cpus.may_have_feature("vcmpx-exec-war-hazard");
  bool has_branch_hazard = cpus.may_have_feature("lds-branch-vmem-war-hazard");
  bool has_long_image_hazard = cpus.may_have_feature("nsa-to-vmem-bug");
  // Of the attributes in timing.target, those that every instruction asks for.
  bool has_register_hazards = cpus.may_have("has_register_hazards");
  bool has_dpp_hazard = cpus.may_have("has_dpp_hazard");
  bool has_smem_read_hazard = cpus.may_have("has_smem_read_hazard");
  bool has_stale_vccz = cpus.may_have("has_stale_vccz");
  bool loads_spoil_vccz = cpus.may_have("loads_spoil_vccz");
  bool has_split_counters = cpus.has_feature("gfx12-insts");
  bool writes_in_order = !has_split_counters;
  bool loads_whole_registers = cpus.may_have_feature("d16-write-vgpr32");
  bool has_matrix_hazards = cpus.may_have_feature("mai-insts");
  bool has_forwarding_hazards = cpus.may_have_feature("gfx940-insts");
  bool has_clauses = cpus.may_have_feature("gfx10-insts");
  bool has_pipeline_hazards = cpus.may_have_feature("gfx11-insts");
  bool has_transcendental_hazard = cpus.may_have_feature("valu-trans-use-hazard");
  bool has_export_sequence = cpus.may_have_feature("required-export-priority");
  bool has_half_wave_hazards = cpus.may_have("has_half_wave_hazards") && least_of(cpus, "wave_size") == 64;
  bool has_pair_hazard = cpus.may_have("has_pair_hazard");
  int64_t nop_max = least_of(cpus, "nop_max");
  PhysRegId exec = named("exec"), vcc = named("vcc"), vcc_lo = named("vcc_lo"), vcc_hi = named("vcc_hi"),
            m0 = named("m0");
  PhysRegId vccz = named("src_vccz"), execz = named("src_execz"), lds_direct = named("lds_direct");
};

inline bool is_unknown_instr(const Instr& instr) {
  return instr.info == nullptr ? !instr.is_debug : instr.is(Common::kInlineAsm);
}

inline bool is_counter_wait(TimingClass of) {
  using enum TimingClass;
  return of == kWait || of == kWaitVector || of == kWaitShared || of == kWaitExport || of == kWaitStore ||
         of == kWaitSample || of == kWaitRay || of == kWaitScalar || of == kWaitVectorShared ||
         of == kWaitStoreShared || of == kWaitAll || of == kWaitOther;
}

// The fields of S_WAITCNT_DEPCTR, each of which waits if it is 0.
enum Dependence : uint16_t {
  kScalarResults = 1,
  kVectorVccResults = 1 << 1,
  kMemorySources = 7 << 2,
  kVectorScalarResults = 7 << 9,
  kVectorResults = 15 << 12,
};

// How many states must lie between two instructions.
struct Distance {
  int states = 0;
  bool is_doubtful = false;
};

// One instruction on its way through the model.
struct TimingStep {
  bool is(TimingClass timing_class) const { return traits.timing_class == timing_class; }
  bool is(Unit unit) const { return traits.unit == unit; }
  bool is(Encoding encoding) const { return traits.encoding == encoding; }
  bool is_buffer() const { return is(Encoding::kMubuf) || is(Encoding::kMtbuf); }
  bool is_valu() const { return is(Unit::kValu) || is(TimingClass::kLoadToLds); }
  bool is_vector_access() const { return is(Unit::kVmem) || is(Unit::kLds) || is(Unit::kExport); }
  bool clears(Dependence field) const {
    return is(TimingClass::kWaitDependence) && (last_number() & field) == 0;
  }
  bool is_wait() const { return is_counter_wait(traits.timing_class); }
  bool uses_gds() const { return is(TimingClass::kAlwaysGds) || (is(Unit::kLds) && number("gds") != 0); }

  // Null or 0 if it has none of that name.
  const Operand* operand(Name name) const;
  int64_t number(Name name) const;
  int64_t last_number() const {
    return instr.explicit_count == 0 ? 0 : instr.explicit_operands().back().value;
  }
  bool is_vector(const Operand& operand) const;
  bool is_scalar(const Operand& operand) const;
  bool overlaps(const Operand& operand, PhysRegId reg) const;
  bool reads(PhysRegId reg) const;
  bool reads_as_source(PhysRegId reg) const;
  bool writes(PhysRegId reg) const;
  std::string_view name_of(PhysRegId reg) const { return cpu.description.registers[reg].name.view(); }

  bool has(PendingKind kind) const;
  // It takes the place of an earlier one with its kind and register.
  void open(PendingKind kind, PhysRegId reg = 0, uint8_t progress = 0);
  void close(PendingKind kind);
  void open_vector_results(PendingKind kind);
  // Reports and closes those of the kind whose register `is_hit` picks.
  template <class IsHit>
  void report(PendingKind kind, std::string_view cure, IsHit is_hit) {
    std::erase_if(pending, [&](const Pending& each) {
      if (each.kind != kind || !is_hit(each.reg)) return false;
      lapses.push_back({.pending = each, .cure = cure, .is_doubtful = kind == kUnsureVccz});
      return true;
    });
  }
  // Adds one to their progress, and closes those that reach `end`.
  void advance(PendingKind kind, int end);
  // That of a lapse for which none elsewhere, and none with other details, makes up.
  template <class... Details>
  uint64_t identity(const Details&... details) const {
    return boost::hash_value(std::tuple(static_cast<const void*>(instr.source.data()), details...)) | 1;
  }
  // No rewrite may change these details of it.
  template <class... Details>
  void keep(const Pending& cause, const Details&... details) {
    lapses.push_back({.pending = cause, .is_doubtful = true, .identity = identity(details...)});
  }

  const Function& function;
  const TimingCpu& cpu;
  const Instr& instr;
  PendingList& pending;
  std::vector<Lapse>& lapses;
  const bool is_unknown = is_unknown_instr(instr);
  const Traits& traits = traits_of(instr);
};

// Whether it waits until nothing is in flight on the counter of that kind.
bool drains(const TimingStep& step, PendingKind kind);
PendingList callers_accesses(const TimingCpu& cpu);
void step_waits(TimingStep& step);
void step_hazards(TimingStep& step, int states);
void open_cdna_distances(TimingStep& step);
Distance cdna_distance_from(const TimingStep& step, const Pending& cause);
void step_pipelines(TimingStep& step);
// `is_unmodelled` keeps it as it is, and where it is.
void step_places(TimingStep& step, bool is_unmodelled);
// Whether it adds a symbol's distance to what the `S_GETPC_B64` just before it gave.
bool is_relative_to_pc(const Function& function, const Instr& instr);

}  // namespace remir::gcn
