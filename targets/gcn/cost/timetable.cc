#include "targets/gcn/cost/timetable.h"

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace remir::gcn {

const Timetable& Timetable::of(const Subtarget& subtarget) {
  thread_local std::map<std::pair<CpuMask, uint8_t>, Timetable> known;
  const Description& description = subtarget.description();
  const bool is_wave32 = description.modes[subtarget.mode].feature == "wavefrontsize32";
  return known
      .try_emplace({subtarget.cpus, subtarget.mode},
                   description.cpus[std::countr_zero(subtarget.cpus)].name.view(),
                   is_wave32 ? "+wavefrontsize32" : "-wavefrontsize32,+wavefrontsize64")
      .first->second;
}

int64_t Timetable::latency(unsigned opcode) const {
  const llvm::MCSchedModel& model = machine.subtarget().getSchedModel();
  if (!model.hasInstrSchedModel()) return 1;
  const llvm::MCSchedClassDesc& timing =
      *model.getSchedClassDesc(machine.instrs().get(opcode).getSchedClass());
  if (!timing.isValid() || timing.isVariant()) return 1;
  return std::max(1, llvm::MCSchedModel::computeInstrLatency(machine.subtarget(), timing));
}

}  // namespace remir::gcn
