#include "passes/allocate/assign_registers.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/match/registry.h"
#include "engine/mir/target_hooks.h"
#include "passes/allocate/leave_ssa.h"

namespace remir::allocate {
namespace {

// Returns whether there is anything to assign, or a copy to split.
bool check_virtual_registers(const Function& function) {
  bool found = false;
  for (const Block* block : function.blocks()) {
    for (const Instr* instr = block->first; instr != nullptr; instr = instr->next) {
      for (const Operand& operand : instr->operands) {
        found |= operand.is_virtual() || is_plain_copy(*instr);
        if (!operand.is_virtual()) continue;

        const bool has_class = function.kind(operand.reg).reg_class != kNoClass && !instr->is(kGeneric);
        if (instr->is_debug || (has_class && !instr->in_bundle)) continue;
        throw InputError(
            function.file(), instr->source,
            fmt::format("cannot assign registers: {} {}", function.register_name(operand.reg),
                        has_class ? "is in a bundle" : "is generic, and must be selected first"));
      }
    }
  }
  return found;
}

// Puts the chosen registers into the instructions.
class Substitution {
 public:
  Substitution(Function& function, const Preference& preference)
      : function_(function),
        description_(function.description()),
        lanes_(function),
        liveness_(function, lanes_),
        chosen_(choose_registers(function, lanes_, liveness_, preference)) {}

  void run() {
    for (Block* block : function_.blocks()) {
      Slot slot = liveness_.block_begin[block->index];
      for (Instr *instr = block->first, *next = nullptr; instr != nullptr; instr = next) {
        next = instr->next;
        slot += Liveness::kSlots;
        substitute(*instr, slot);
      }
      list_live_ins(*block);
    }
  }

 private:
  // A physical register counts as live.
  bool is_live(const Operand& operand, Slot slot, uint32_t first, uint32_t count) const {
    if (!operand.is_virtual()) return true;
    const LaneSpan span = lanes_.span(operand);
    for (uint32_t lane = first; lane < std::min(span.count, first + count); ++lane)
      if (liveness_.range(lanes_.variable(operand.reg, span.first + lane)).covers(slot)) return true;
    return first >= span.count;
  }
  bool is_live(const Operand& operand, Slot slot) const { return is_live(operand, slot, 0, 1U << 16); }

  Operand physical(const Instr& instr, Operand operand, Slot slot) const {
    operand.flags &= ~Operand::kKilled;
    if (!operand.is_virtual()) return operand;
    const bool holds_value = is_live(operand, slot);
    PhysRegId reg = instr.is_debug && !holds_value ? 0 : chosen_[operand.reg.index()];
    if (reg != 0 && operand.subreg != 0) reg = description_.part_of(reg, operand.subreg);
    if (reg == 0 && !instr.is_debug)
      throw InputError(function_.file(), instr.source,
                       fmt::format("{} has no such subregister", function_.register_name(operand.reg)));
    if (operand.is_def()) operand.flags &= ~Operand::kUndef;
    if (operand.is_use() && !holds_value && !instr.is_debug) operand.flags |= Operand::kUndef;
    operand.reg = {reg};
    operand.subreg = 0;
    return operand;
  }

  void substitute(Instr& instr, Slot slot) {
    std::vector<Operand> operands;
    operands.reserve(instr.operands.size());
    for (const Operand& operand : instr.operands) operands.push_back(physical(instr, operand, slot));
    if (is_plain_copy(instr)) {
      place_copy(instr, operands[0], operands[1], slot);
    } else if (instr.opcode == "IMPLICIT_DEF" && !is_live(instr.operands[0], slot + Liveness::kSlots)) {
      function_.erase(instr);
    } else if (std::ranges::any_of(instr.operands, [](const Operand& operand) {
                 return operand.is_virtual() || operand.has(Operand::kKilled);
               })) {
      function_.replace(instr, function_.make(instr, operands));
    }
  }

  uint32_t pieces_of_copy(Reg to, Reg from) const {
    if (!to.is_physical() || !from.is_physical() || std::max(to.id, from.id) >= description_.registers.size())
      return 1;
    const uint32_t count = lanes_.count_of_physical(to.id);
    return count == lanes_.count_of_physical(from.id) ? count : 1;
  }

  void place_copy(Instr& copy, const Operand& to, const Operand& from, Slot slot) {
    const auto is_wanted = [&](uint32_t first, uint32_t count) {
      return is_live(copy.operands[0], slot + Liveness::kSlots, first, count);
    };
    const uint32_t count = pieces_of_copy(to.reg, from.reg);
    const TargetHooks& hooks = function_.subtarget().target->hooks;
    const bool stays_whole =
        count == 1 || (count == 2 && !hooks.is_per_lane(function_, to.reg) && is_wanted(0, 1) &&
                       is_wanted(1, 1) && !description_.overlap(to.reg.id, from.reg.id));
    const auto emit = [&](Reg into, Reg source, bool is_defined) {
      Operand read = Operand::use(source);
      if (!is_defined || from.has(Operand::kUndef)) read.flags = Operand::kUndef;
      if (into != source || read.flags != 0)
        function_.insert(make_copy(function_, copy, Operand::def(into), read), *copy.block, &copy);
    };
    if (stays_whole) {
      if (is_live(copy.operands[0], slot + Liveness::kSlots)) emit(to.reg, from.reg, true);
    } else {
      // Where the tuples overlap, a piece is read before it is written.
      const auto& registers = description_.registers;
      const bool descends = registers[lanes_.piece(to.reg.id, 0, count)].units[0] >
                            registers[lanes_.piece(from.reg.id, 0, count)].units[0];
      for (uint32_t step = 0; step < count; ++step) {
        const uint32_t lane = descends ? count - 1 - step : step;
        if (is_wanted(lane, 1))
          emit({lanes_.piece(to.reg.id, lane, count)}, {lanes_.piece(from.reg.id, lane, count)},
               is_live(copy.operands[1], slot, lane, 1));
      }
    }
    function_.erase(copy);
  }

  PhysRegId register_of(uint32_t variable) const {
    if (lanes_.is_unit(variable)) return liveness_.register_of_unit.at(variable);
    const Reg reg = lanes_.owner(variable);
    return lanes_.piece(chosen_[reg.index()], variable - lanes_.variable(reg, 0), lanes_.count(reg));
  }

  void list_live_ins(Block& block) {
    std::vector<PhysRegId> wanted;
    for (const uint32_t variable : liveness_.live_ins[block.index]) wanted.push_back(register_of(variable));
    std::ranges::sort(wanted);
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
    std::vector<LiveIn> live_ins = block.live_ins;
    for (const PhysRegId reg : wanted) {
      const auto covers = [&](const LiveIn& listed) {
        return listed.reg.id < description_.registers.size() && description_.covers(listed.reg.id, reg);
      };
      if (std::ranges::none_of(block.live_ins, covers)) live_ins.push_back({{reg}});
    }
    if (live_ins.size() != block.live_ins.size()) function_.set_live_ins(block, std::move(live_ins));
  }

  Function& function_;
  const Description& description_;
  const Lanes lanes_;
  const Liveness liveness_;
  const std::vector<PhysRegId> chosen_;
};

void assign_without_preference(Function& function, PassRun& /*run*/) { assign_registers(function); }

}  // namespace

void add_pass(Registry& registry) {
  registry.add({"assign-registers",
                "Leaves SSA and gives each virtual register a physical one, without spills.", "",
                assign_without_preference});
}

void assign_registers(Function& function, const Preference& preference) {
  if (!check_virtual_registers(function)) return;
  leave_ssa(function);
  Substitution(function, preference).run();
  const auto update = [&](std::string_view key, std::string_view yaml) {
    if (function.field(key)) function.set_field(key, yaml);
  };
  update("isSSA", "false");
  update("noPhis", "true");
  // The function's live-ins may still name virtual registers, which must then stay declared.
  if (function.field("liveins").value_or("").find('%') != std::string_view::npos) return;
  update("registers", "[]");
  update("noVRegs", "true");
}

}  // namespace remir::allocate
