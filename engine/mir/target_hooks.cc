#include "engine/mir/target_hooks.h"

#include "engine/mir/timing_model.h"

namespace remir {

std::optional<bool> mode_on_entry(const Function& function, const ModeField& field) {
  const Subtarget& subtarget = function.subtarget();
  if (subtarget.on_all(field.true_on) || subtarget.on_all(field.false_on))
    return subtarget.on_all(field.true_on);
  if (!subtarget.on_all(field.stated_on)) return std::nullopt;
  // What `mode:` leaves out is on: llc does not then go by the IR's attributes or the calling convention.
  const std::string_view text =
      function.field(std::string("machineFunctionInfo.mode.").append(field.key.view())).value_or("true");
  // For a mode that the caller chooses, LLVM writes `true`.
  for (const Text& name : field.attributes) {
    const std::optional<std::string_view> both = function.attribute(name.view());
    if (!both) continue;
    const size_t comma = both->find(',');
    if ((field.is_of_input ? both->substr(comma + 1) : both->substr(0, comma)) == "dynamic" &&
        text != "false")
      return std::nullopt;
    break;
  }
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  return std::nullopt;
}

std::optional<Illegal> TargetHooks::check_legal(const Function&, const Instr&, Asker) const {
  return std::nullopt;
}

Operand TargetHooks::read_source(const Instr& instr, int index) const { return instr.operands[index]; }

std::optional<Illegal> TargetHooks::write_source(const OpcodeInfo&, std::span<Operand> operands, int index,
                                                 const Operand& value) const {
  operands[index] = value;
  return std::nullopt;
}

std::optional<bool> TargetHooks::is_inline(const Subtarget& /*subtarget*/, int64_t /*value*/,
                                           ValueType /*type*/) const {
  return std::nullopt;
}

bool TargetHooks::is_in_lane_mask(uint64_t /*mask*/, unsigned /*offset*/, unsigned /*bits*/) const {
  return true;
}
bool TargetHooks::runs_per_lane(const Instr& /*instr*/) const { return true; }
bool TargetHooks::rests_without_lanes(const Instr& /*access*/) const { return false; }
Footprint TargetHooks::footprint(const Function& /*function*/, const Instr& /*access*/) const { return {}; }

Reg TargetHooks::mode_register() const { return {}; }
Reg TargetHooks::lane_mask_register(const Subtarget&) const { return {}; }
bool TargetHooks::is_per_lane(const Function&, Reg) const { return false; }
bool TargetHooks::is_reserved(const Function&, PhysRegId) const { return false; }
bool TargetHooks::is_scratch(const Function&, PhysRegId) const { return false; }
bool TargetHooks::is_kept_for_caller(const Function& function, const Instr&, PhysRegId reg) const {
  return !is_scratch(function, reg);
}
PhysRegId TargetHooks::implied_part(const Subtarget&, PhysRegId listed) const { return listed; }
std::unique_ptr<TimingModel> TargetHooks::timing_model(const Function&) const { return nullptr; }
bool TargetHooks::is_pinned(const Function&, const Instr&) const { return false; }
bool TargetHooks::writes_conditionally(const Instr&) const { return false; }
bool TargetHooks::discards_result(const Instr&) const { return false; }
void TargetHooks::hidden_effects(const Function&, const Instr&, std::vector<Reg>&, std::vector<Reg>&) const {}
bool TargetHooks::may_take_constant(const Subtarget&, const OpcodeInfo&, int, int64_t) const { return true; }
unsigned TargetHooks::pointer_bits(const Subtarget&, unsigned) const { return 64; }
ClassId TargetHooks::class_for(const Function&, const RegisterKind&) const { return kNoClass; }
ClassId TargetHooks::class_to_make(const Subtarget&, ClassId asked) const { return asked; }
const OpcodeInfo* TargetHooks::move_into(const Subtarget&, ClassId) const { return nullptr; }

}  // namespace remir
