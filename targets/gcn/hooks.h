#pragma once

#include <memory>
#include <optional>

#include "engine/mir/target_hooks.h"

namespace remir::gcn {

// Its parts are in legality.cc, sources.cc, footprint.cc, registers.cc and timing.cc.
class Hooks final : public TargetHooks {
 public:
  std::optional<Illegal> check_legal(const Function& function, const Instr& instr,
                                     Asker asker) const override;
  bool may_take_constant(const Subtarget& subtarget, const OpcodeInfo& opcode, int index,
                         int64_t value) const override;
  std::optional<bool> is_inline(const Subtarget& subtarget, int64_t value, ValueType type) const override;
  bool runs_per_lane(const Instr& instr) const override;
  bool rests_without_lanes(const Instr& access) const override;
  Footprint footprint(const Function& function, const Instr& access) const override;
  bool is_pinned(const Function& function, const Instr& instr) const override;
  bool writes_conditionally(const Instr& instr) const override;

  Reg mode_register() const override;
  Reg lane_mask_register(const Subtarget& subtarget) const override;
  bool is_per_lane(const Function& function, Reg reg) const override;
  bool is_reserved(const Function& function, PhysRegId reg) const override;
  bool is_scratch(const Function& function, PhysRegId reg) const override;
  bool is_kept_for_caller(const Function& function, const Instr& exit, PhysRegId reg) const override;
  bool is_in_lane_mask(uint64_t mask, unsigned offset, unsigned bits) const override;
  PhysRegId implied_part(const Subtarget& subtarget, PhysRegId listed) const override;
  std::unique_ptr<TimingModel> timing_model(const Function& function) const override;
  unsigned pointer_bits(const Subtarget& subtarget, unsigned address_space) const override;
  ClassId class_for(const Function& function, const RegisterKind& kind) const override;
  ClassId class_to_make(const Subtarget& subtarget, ClassId asked) const override;
  const OpcodeInfo* move_into(const Subtarget& subtarget, ClassId reg_class) const override;

 private:
  // The limits between an instruction's fields and its other operands.
  static void check_fields(const Function& function, const Instr& instr, Asker asker,
                           std::optional<Illegal>& found);
};

}  // namespace remir::gcn
