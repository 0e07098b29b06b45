#include <algorithm>
#include <unordered_set>

#include "engine/analysis/dominators.h"
#include "engine/analysis/effects.h"
#include "engine/mir/target_hooks.h"
#include "tools/remir/reduce/mending.h"

namespace remir::reduce {
namespace {

// What a cut did to a virtual register.
struct Fate {
  bool has_lost_def = false, has_lost_reader = false;
  bool is_read = false, is_mentioned = false;  // by lines that stay, other than its input
  BodyLine* input = nullptr;
  const Block* computed_in = nullptr;  // by a line that stays
};

// Hands out the physical registers that bring inputs.
class InputRegisters {
 public:
  explicit InputRegisters(Body& body)
      : function_(body.function), description_(function_.description()), entry_(body.blocks[0]) {
    for (const LiveIn& live_in : entry_.live_ins) occupy(live_in.reg);
  }

  BodyLine input_of(Reg reg) {
    const Reg source = take(reg);
    if (source != Reg{}) return {function_, Common::kCopy, {Operand::def(reg), Operand::use(source)}};
    const bool is_generic = function_.kind(reg).reg_class == kNoClass;
    return {function_, is_generic ? Common::kGenericUndef : Common::kImplicitDef, {Operand::def(reg)}};
  }

 private:
  void occupy(Reg reg) {
    if (!is_described(description_, reg)) return;
    for (const uint16_t unit : description_.registers[reg.id].units) occupied_.insert(unit);
  }

  // A register without a bank takes the largest class of its width.
  ClassId class_of(const RegisterKind& kind) const {
    if (kind.reg_class != kNoClass) return kind.reg_class;
    ClassId best = function_.subtarget().target->hooks.class_for(function_, kind);
    if (best != kNoClass) return best;
    for (size_t id = 0; id < description_.classes.size(); ++id) {
      const ClassInfo& each = description_.classes[id];
      if (each.is_allocatable && each.bits == kind.type.bits() &&
          (best == kNoClass || each.members.size() > description_.classes[best].members.size()))
        best = id;
    }
    return best;
  }

  // A free one or, if there is none, one that brings another input too; $noreg if none can hold the value.
  Reg take(Reg reg) {
    const ClassId reg_class = class_of(function_.kind(reg));
    if (reg_class == kNoClass) return {};
    std::vector<Reg> shared;
    for (const PhysRegId member : description_.classes[reg_class].members) {
      const RegisterInfo& info = description_.registers[member];
      if (info.bits != function_.bits(Operand::def(reg)) || !function_.subtarget().on_all(info.cpus) ||
          is_reserved(function_, {member}))
        continue;
      if (std::ranges::any_of(info.units, [&](uint16_t unit) { return occupied_.contains(unit); })) {
        shared.push_back({member});
        continue;
      }
      occupy({member});
      entry_.live_ins.push_back({{member}});
      return {member};
    }
    return shared.empty() ? Reg{} : shared[reg.index() % shared.size()];
  }

  const Function& function_;
  const Description& description_;
  BodyBlock& entry_;
  std::unordered_set<uint16_t> occupied_;  // units
};

class VirtualMender {
 public:
  explicit VirtualMender(Body& body) : body_(body), fates_(body.function.register_count()) {}

  void mend() {
    note_dropped_lines();
    for (BodyBlock& block : body_.blocks) {
      for (BodyLine& line : block.lines) {
        if (!line.is_dropped && !line.instr.is_debug) note_kept_line(*block.source, line);
      }
    }
    add_outputs();
    add_inputs();
    for (BodyLine& line : body_.lines()) {
      line.is_dropped |= line.instr.is_debug && std::ranges::any_of(line.operands, [&](const Operand& use) {
                           return use.is_virtual() && fates_[use.reg.index()].has_lost_def;
                         });
    }
    body_.clear_flags(Operand::kKilled | Operand::kDead, [&](Reg reg) {
      return reg.is_virtual() && (fates_[reg.index()].has_lost_def || fates_[reg.index()].has_lost_reader);
    });
  }

 private:
  void note_dropped_lines() {
    for (const BodyLine& line : body_.lines()) {
      if (!line.is_dropped || line.instr.is_debug) continue;
      for (const Operand& operand : line.operands) {
        if (!operand.is_virtual()) continue;
        Fate& fate = fates_[operand.reg.index()];
        (operand.is_def() ? fate.has_lost_def : fate.has_lost_reader) = true;
      }
    }
  }

  void note_kept_line(const Block& block, BodyLine& line) {
    if (line.is_return()) {
      std::erase_if(line.operands, [&](const Operand& operand) {
        return operand.is_virtual() && line.is_output(operand) && fates_[operand.reg.index()].has_lost_def;
      });
    }
    for (const Operand& operand : line.operands) {
      if (!operand.is_virtual()) continue;
      Fate& fate = fates_[operand.reg.index()];
      if (line.is_input) {
        fate.input = &line;
        continue;
      }
      fate.is_mentioned = true;
      // A write of a part keeps the rest.
      fate.is_read |= operand.is_use() || (operand.subreg != 0 && !operand.has(Operand::kUndef));
      if (operand.is_def() && fate.computed_in == nullptr) fate.computed_in = &block;
    }
  }

  void add_outputs() {
    const Dominators dominators(body_.function);
    for (BodyBlock& block : body_.blocks) {
      for (BodyLine& line : block.lines) {
        if (line.is_dropped || !line.is_return()) continue;
        std::unordered_set<uint32_t> has_already;
        for (const Operand& operand : line.operands) has_already.insert(operand.reg.id);
        for (uint32_t index = 0; index < fates_.size(); ++index) {
          const Fate& fate = fates_[index];
          if (!fate.has_lost_reader || fate.computed_in == nullptr ||
              !dominators.dominates(*fate.computed_in, *block.source) ||
              has_already.contains(Reg::of_virtual(index).id))
            continue;
          line.operands.push_back(Operand::use(Reg::of_virtual(index)));
          line.operands.back().flags = Operand::kImplicit;
        }
      }
    }
  }

  void add_inputs() {
    InputRegisters registers(body_);
    std::vector<BodyLine> inputs;
    for (uint32_t index = 0; index < fates_.size(); ++index) {
      Fate& fate = fates_[index];
      if (fate.input == nullptr && fate.has_lost_def && fate.is_read)
        inputs.push_back(registers.input_of(Reg::of_virtual(index)));
      if (fate.input != nullptr && fate.has_lost_reader && !fate.is_mentioned)
        fate.input->is_dropped = fate.has_lost_def = true;
    }
    std::vector<BodyLine>& entry = body_.blocks[0].lines;
    entry.insert(entry.begin(), inputs.begin(), inputs.end());
  }

  Body& body_;
  std::vector<Fate> fates_;
};

}  // namespace

void mend_virtual_registers(Body& body) { VirtualMender(body).mend(); }

}  // namespace remir::reduce
