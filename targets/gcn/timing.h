#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/mir/function.h"
#include "engine/mir/timing_model.h"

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
  explicit TimingCpu(const Function& function);
  bool is_among(int first, int last) const { return oldest <= last && newest >= first; }

  const Description& description;
  int oldest, newest;  // generations
  bool may_replay, has_store_counter, waits_before_barrier;
  bool has_permlane_hazard, has_vector_memory_hazard, has_scalar_memory_hazard, has_exec_hazard;
  bool has_branch_hazard, has_long_image_hazard;
  PhysRegId exec, vcc, vcc_lo, vcc_hi, m0, vccz, execz, lds_direct;
};

// One instruction on its way through the model.
class TimingStep {
 public:
  TimingStep(const TimingCpu& cpu, const Instr& instr, PendingList& pending, std::vector<Lapse>& lapses);

  // Of the description's attributes.
  bool is(std::string_view timing_class) const { return class_ == timing_class; }
  bool is_of(std::string_view unit) const { return unit_ == unit; }
  bool is_encoded(std::string_view encoding) const { return encoding_ == encoding; }
  bool is_buffer() const { return is_encoded("mubuf") || is_encoded("mtbuf"); }
  bool is_wait() const { return class_.starts_with("wait") && !is("wait_dependence"); }
  bool uses_gds() const { return is("always_gds") || (is_of("lds") && number("gds") != 0); }

  // Null or 0 if it has none of that name.
  const Operand* operand(std::string_view name) const;
  int64_t number(std::string_view name) const;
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
  const bool is_unknown;

 private:
  std::string_view class_, unit_, encoding_;
};

bool is_unknown_instr(const Instr& instr);
// Whether it waits until nothing is in flight on the counter of that kind.
bool drains(const TimingStep& step, PendingKind kind);
void step_waits(TimingStep& step);
void step_hazards(TimingStep& step, int states);
// Whether it adds a symbol's distance to what the `S_GETPC_B64` just before it gave.
bool is_relative_to_pc(const Function& function, const Instr& instr);

}  // namespace remir::gcn
