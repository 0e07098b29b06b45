// The distances that CDNA adds. Those of a matrix instruction depend on its passes, so the longest is kept.
#include "targets/gcn/timing.h"

namespace remir::gcn {
namespace {

constexpr int kShortestMatrixDistance = 4, kLongestMatrixDistance = 20, kLongestAddendDistance = 15;
constexpr int64_t kWholeRegister = 6;  // as `dst_sel`
constexpr int64_t kHighResult = 8;     // in `src0_modifiers`

bool is_matrix_work(const TimingStep& step) {
  return step.is(TimingClass::kMatrix) || step.is(TimingClass::kAccumulatorMove);
}

bool writes_part(const TimingStep& step) {
  if (step.operand("dst_sel") != nullptr) return step.number("dst_sel") != kWholeRegister;
  return step.is(TimingClass::kNarrowConversion) ||
         (step.operand("op_sel") != nullptr && (step.number("src0_modifiers") & kHighResult) != 0);
}

bool moves_one_lane(const TimingStep& step) {
  return step.is(TimingClass::kLaneSelect) || step.is(TimingClass::kFirstLane);
}

Distance after_vgpr_write(const TimingStep& step, PhysRegId reg) {
  if (!step.reads_as_source(reg)) return {};
  if (is_matrix_work(step) || step.is(TimingClass::kPermlane)) return {2, true};
  if (step.is_vector_access() && (step.has(kMatrixResult) || step.has(kAccumulatorMove))) return {2, true};
  const bool reads_a_lane = moves_one_lane(step) && step.overlaps(*step.operand("src0"), reg);
  return {step.cpu.has_forwarding_hazards && reads_a_lane ? 1 : 0, true};
}

Distance after_vector_write_of_scalar(const TimingStep& step, PhysRegId reg) {
  const TimingCpu& cpu = step.cpu;
  const bool is_exec = cpu.description.overlap(reg, cpu.exec);
  if (is_exec && (is_matrix_work(step) || step.is(TimingClass::kPermlane))) return {4, true};
  if (!cpu.has_forwarding_hazards || !step.is_valu()) return {};
  if (is_exec && moves_one_lane(step)) return {4};
  const bool is_read =
      step.reads_as_source(reg) || (cpu.description.overlap(reg, cpu.vcc) && step.reads(reg));
  return {is_read ? 2 : 0};
}

}  // namespace

void open_cdna_distances(TimingStep& step) {
  if (step.is(TimingClass::kMatrix)) {
    step.open_vector_results(kMatrixResult);
    if (const Operand* addend = step.operand("src2"); addend != nullptr && step.is_vector(*addend))
      step.open(kMatrixAddend, addend->reg.id);
  }
  if (step.is(TimingClass::kDot)) step.open_vector_results(kDotResult);
  if (step.is(TimingClass::kAccumulatorMove) && !step.cpu.cpus.has_feature("gfx90a-insts"))
    step.open_vector_results(kAccumulatorMove);
  if (!step.cpu.has_forwarding_hazards) return;
  if (step.is(TimingClass::kTranscendental)) step.open_vector_results(kForwardedResult);
  if (step.is(Unit::kValu) && writes_part(step)) step.open_vector_results(kPartialResult);
}

Distance cdna_distance_from(const TimingStep& step, const Pending& cause) {
  if (!step.is_valu() && !step.is_vector_access()) return {};
  const auto is_touched = [&] { return step.reads(cause.reg) || step.writes(cause.reg); };
  switch (cause.kind) {
    case kVgprWrite: return after_vgpr_write(step, cause.reg);
    case kVectorWriteOfScalar: return after_vector_write_of_scalar(step, cause.reg);
    case kForwardedResult:
      return {step.is_valu() && !step.is(TimingClass::kTranscendental) && step.reads_as_source(cause.reg)
                  ? 1
                  : 0};
    case kPartialResult: return {step.is_valu() && is_touched() ? 1 : 0, true};
    case kMatrixResult:
      if (cause.progress < kShortestMatrixDistance && !step.is(TimingClass::kMatrix) &&
          step.reads_as_source(cause.reg))
        return {kShortestMatrixDistance};
      // A vector FMA of doubles shares its unit with a matrix instruction of doubles.
      if (!is_touched())
        return {step.is_valu() && step.instr.opcode.find("_F64") != std::string_view::npos ? 2 : 0, true};
      return {kLongestMatrixDistance, true};
    case kMatrixAddend: return {step.writes(cause.reg) ? kLongestAddendDistance : 0, true};
    case kDotResult:
    case kAccumulatorMove: return {is_touched() ? 3 : 0, true};
    default: return {};
  }
}

}  // namespace remir::gcn
