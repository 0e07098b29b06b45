#include "engine/emulate/missing_waits.h"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <utility>

#include "engine/analysis/timing.h"
#include "engine/mir/printer.h"

namespace remir {
namespace {

std::unique_ptr<Timing> timing_of_finished(const Function& function) {
  for (uint32_t index = 0; index < function.register_count(); ++index) {
    if (function.def_count(Reg::of_virtual(index)) != 0) return nullptr;
  }
  std::unique_ptr<Timing> timing = Timing::of(function);
  return timing && !timing->is_unfinished() ? std::move(timing) : nullptr;
}

// The first of each sort.
std::map<Timing::Sort, Timing::Loss> sure_lapses(const Function& function, const Timing& timing) {
  std::map<Timing::Sort, Timing::Loss> found;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Lapse& lapse : timing.lapses_of(*instr)) {
        if (!lapse.is_doubtful) found.try_emplace(timing.sort_of(lapse), instr, lapse);
      }
    }
  }
  return found;
}

}  // namespace

std::optional<std::string> find_missing_wait(const Function& first, const Function& second) {
  const std::unique_ptr<Timing> before = timing_of_finished(first);
  const std::unique_ptr<Timing> after = before ? timing_of_finished(second) : nullptr;
  if (!after) return std::nullopt;
  const std::map<Timing::Sort, Timing::Loss> usual = sure_lapses(first, *before);
  for (const auto& [sort, loss] : sure_lapses(second, *after)) {
    if (usual.contains(sort)) continue;
    const uint8_t kind = loss.lapse.pending.kind;
    const TimingModel& model = after->model();
    const Instr* cause = loss.lapse.pending.cause;
    return fmt::format("in the second, an instruction {} {}:\n{}  {}\n",
                       model.needs_wait(kind) ? "lacks its wait for" : "comes too soon after",
                       model.describe(kind),
                       cause == nullptr ? "" : fmt::format("  {}\n", print_instr(second, *cause)),
                       print_instr(second, *loss.instr));
  }
  return std::nullopt;
}

}  // namespace remir
