#include "targets/r600/r600.h"

#include <algorithm>
#include <vector>

#include "engine/mir/target_hooks.h"
#include "targets/r600/frame.h"
#include "targets/r600/layout.h"
#include "targets/r600/registers.h"
#include "targets/r600/sources.h"
#include "targets/r600/tables.h"

namespace remir::r600 {
namespace {

template <class Predicate>
bool any_source(const Instr& instr, Predicate holds) {
  return std::ranges::any_of(layout_of(instr).sources, [&](const SourceLayout& source) {
    return holds(instr.operands[source.value].reg);
  });
}

// These registers mean something only at one place in a clause.
bool is_positional(Reg reg) {
  return reg == special().local_queue || previous_slot(reg) >= 0 || literal_slot(reg) > 0 ||
         cached_constant_place(reg);
}

bool next_group_depends_on(const Instr& instr) {
  const Instr* member = instr.next;
  for (int slot = 0; member != nullptr && slot <= kChannels; ++slot, member = member->next) {
    if (member->opcode == "LITERALS" ||
        any_source(*member, [](Reg reg) { return previous_slot(reg) >= 0; })) {
      return true;
    }
    if (ends_group(*member)) break;
  }
  return false;
}

class Hooks final : public TargetHooks {
 public:
  std::optional<Illegal> check_legal(const Function& /*function*/, const Instr& instr,
                                     Asker /*asker*/) const override {
    if (layout_of(instr).sources.empty()) return std::nullopt;
    const Reg result = instr.results > 0 ? instr.operands[0].reg : Reg{};
    if (result.is_physical() && description().registers[result.id].is_constant) {
      return Illegal{"constant_result", "a constant cannot be written"};
    }
    if (is_set(instr, layout_of(instr).dst_rel) && !base_place(result)) {
      return Illegal{"relative_base", "only a physical general register is written relative to `$ar_x`"};
    }
    return check_sources(instr);
  }

  Operand read_source(const Instr& instr, int index) const override {
    return r600::read_source(instr, index);
  }

  std::optional<Illegal> write_source(const OpcodeInfo& opcode, std::span<Operand> operands, int index,
                                      const Operand& value) const override {
    return r600::write_source(opcode, operands, index, value);
  }

  bool is_reserved(const Function& function, PhysRegId reg) const override {
    const auto is_kept = [&](Reg part) {
      const auto place = gpr_place(part);
      return place &&
             (place->index >= kUsableGprCount ||
              (place->channel == 0 && place->index >= kFirstCell && place->index < frame_end(function)));
    };
    return is_kept({reg}) ||
           std::ranges::any_of(description().registers[reg].parts,
                               [&](const SubRegister& part) { return is_kept({part.reg}); });
  }

  bool is_scratch(const Function& /*function*/, PhysRegId /*reg*/) const override { return true; }

  bool is_pinned(const Function& function, const Instr& instr) const override {
    if (is_scheduled(function)) return true;
    if (layout_of(instr).clause != ClauseKind::kAlu) return false;
    return !ends_group(instr) || (instr.previous != nullptr && !ends_group(*instr.previous)) ||
           any_source(instr, is_positional) || next_group_depends_on(instr);
  }

  bool writes_conditionally(const Instr& instr) const override {
    return is_predicated(instr) || is_masked(instr) || is_set(instr, layout_of(instr).dst_rel);
  }

  bool discards_result(const Instr& instr) const override { return is_masked(instr); }

  void hidden_effects(const Function& function, const Instr& instr, std::vector<Reg>& defs,
                      std::vector<Reg>& uses) const override {
    add_cell_effects(function, instr, defs, uses);
  }

  unsigned pointer_bits(const Subtarget& /*subtarget*/, unsigned /*address_space*/) const override {
    return 32;
  }

  ClassId class_for(const Function& /*function*/, const RegisterKind& kind) const override {
    const unsigned bits = kind.type.bits();
    if (bits == 0 || bits > 128) return kNoClass;
    return description().find_class(bits <= 32 ? "r600_reg32" : bits <= 64 ? "r600_reg64" : "r600_reg128");
  }

  const OpcodeInfo* move_into(const Subtarget& /*subtarget*/, ClassId reg_class) const override {
    return description().classes[reg_class].bits == 32 ? description().find_opcode("MOV_IMM_I32") : nullptr;
  }
};

}  // namespace

const Target& target() {
  static const Hooks hooks;
  static const Target r600{description(), hooks};
  return r600;
}

}  // namespace remir::r600
