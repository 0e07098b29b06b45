#pragma once

#include <cstdint>
#include <vector>

#include "engine/mir/function.h"
#include "engine/mir/timing_model.h"
#include "targets/gcn/attributes.h"

// The parts of GCN's timing model. Its facts are those of LLVM's SIInsertWaitcnts and GCNHazardRecognizer.
// What only the ISA manuals ask for is doubtful, since llc's code does without it.
namespace remir::gcn {

enum PendingKind : uint8_t {
  // On `vmcnt`.
  kVectorAccess,
  kFlatVectorAccess,
  kLoadResult,
  kSampleResult,
  kRayResult,
  kFlatResult,
  kLoadToLds,
  kUncountedVector,
  // On `lgkmcnt`.
  kLdsAccess,
  kFlatLdsAccess,
  kGdsAccess,
  kScalarAccess,
  kMessage,
  kSharedResult,
  kMutableScalarLoad,
  kAlwaysGds,
  kUncountedShared,
  // On `expcnt`.
  kPositionExport,
  kParameterExport,
  kOtherExport,
  kGdsLock,
  kStoreLock,
  kLockedSource,
  // On `vscnt`.
  kVectorStore,
  // On any counter.
  kCallerAccess,
  kUnknownResult,

  // Hazards that a distance ends.
  kVgprWrite,
  kVectorWriteOfScalar,
  kScalarWrite,
  kStoreData,
  kStateWrite,
  kLongImage,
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
  PhysRegId exec = named("exec"), vcc = named("vcc"), vcc_lo = named("vcc_lo"), vcc_hi = named("vcc_hi"),
            m0 = named("m0");
  PhysRegId vccz = named("src_vccz"), execz = named("src_execz"), lds_direct = named("lds_direct");
};

inline bool is_unknown_instr(const Instr& instr) {
  return instr.info == nullptr ? !instr.is_debug : instr.is(Common::kInlineAsm);
}

inline bool is_counter_wait(TimingClass of) {
  using enum TimingClass;
  return of == kWait || of == kWaitVector || of == kWaitShared || of == kWaitExport || of == kWaitStore;
}

// One instruction on its way through the model.
struct TimingStep {
  bool is(TimingClass timing_class) const { return traits.timing_class == timing_class; }
  bool is(Unit unit) const { return traits.unit == unit; }
  bool is(Encoding encoding) const { return traits.encoding == encoding; }
  bool is_buffer() const { return is(Encoding::kMubuf) || is(Encoding::kMtbuf); }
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
  bool writes(PhysRegId reg) const;

  bool has(PendingKind kind) const;
  // It takes the place of an earlier one with its kind and register.
  void open(PendingKind kind, PhysRegId reg = 0);
  void close(PendingKind kind);

  const TimingCpu& cpu;
  const Instr& instr;
  PendingList& pending;
  std::vector<Lapse>& lapses;
  const bool is_unknown = is_unknown_instr(instr);
  const Traits& traits = traits_of(instr);
};

// Whether it waits until nothing is in flight on the counter of that kind.
bool drains(const TimingStep& step, PendingKind kind);
void step_waits(TimingStep& step);
void step_hazards(TimingStep& step, int states);
// Whether it adds a symbol's distance to what the `S_GETPC_B64` just before it gave.
bool is_relative_to_pc(const Function& function, const Instr& instr);

}  // namespace remir::gcn
