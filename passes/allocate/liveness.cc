#include "passes/allocate/liveness.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "engine/mir/target_hooks.h"

namespace remir::allocate {
namespace {

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

struct Access {
  uint32_t variable;
  Slot slot;
  bool is_def;
  uint32_t block;
};

class Builder {
 public:
  Builder(const Function& function, const Lanes& lanes, Liveness& out)
      : function_(function),
        hooks_(function.subtarget().target->hooks),
        lanes_(lanes),
        out_(out),
        defs_(lanes.variable_count()),
        copied_from_(lanes.variable_count(), kNone),
        last_def_(function.blocks().size()),
        live_out_(function.blocks().size(), kNone) {}

  void run() {
    scan();
    std::ranges::sort(accesses_, {}, [](const Access& access) {
      return std::tuple(access.variable, access.slot, access.is_def);
    });
    for (auto begin = accesses_.begin(); begin != accesses_.end();) {
      const auto end = std::find_if(begin, accesses_.end(),
                                    [&](const Access& next) { return next.variable != begin->variable; });
      if (lanes_.is_unit(begin->variable) || defs_[begin->variable] != 0) trace({begin, end});
      begin = end;
    }
    share_values();
  }

 private:
  struct BlockDef {
    uint32_t variable = kNone;
    Slot slot = 0;
  };

  void scan() {
    Slot slot = 0;
    out_.live_ins.resize(function_.blocks().size());
    for (const Block* block : function_.blocks()) {
      out_.block_begin.push_back(slot);
      slot += Liveness::kSlots;
      for (const Instr* instr = block->first; instr != nullptr; instr = instr->next, slot += Liveness::kSlots)
        if (!instr->is_debug) scan(*instr, slot);
      slot += Liveness::kSlots;  // covered only by what lives out
    }
    out_.block_begin.push_back(slot);
  }

  void scan(const Instr& instr, Slot slot) {
    const uint32_t block = instr.block->index;
    for (const Operand& operand : instr.operands) {
      if (operand.kind == Operand::kRegisterMask) out_.calls.push_back(slot + 1);
      const bool reads = operand.is_use() || (operand.is_virtual() && lanes_.span(operand).is_partial);
      if (reads && !operand.has(Operand::kUndef)) note(operand, {0, slot, false, block});
    }
    for (const Operand& operand : instr.operands)
      if (operand.is_def())
        note(operand, {0, operand.has(Operand::kEarlyClobber) || is_early(instr, operand) ? slot : slot + 1,
                       true, block});
    if (instr.info != nullptr) {
      for (const PhysRegId reg : instr.info->hidden_uses) note(Operand::use({reg}), {0, slot, false, block});
      for (const PhysRegId reg : instr.info->hidden_defs)
        note(Operand::def({reg}), {0, slot + 1, true, block});
    }
    if (is_plain_copy(instr)) note_copy(instr.operands[0], instr.operands[1]);
  }

  static bool is_early(const Instr& instr, const Operand& operand) {
    const size_t index = &operand - instr.operands.data();
    return instr.info != nullptr && index < instr.info->operands.size() &&
           instr.info->operands[index].is_early_clobber;
  }

  void note(const Operand& operand, Access access) {
    const auto add = [&](uint32_t variable) {
      access.variable = variable;
      accesses_.push_back(access);
      defs_[variable] += access.is_def ? 1 : 0;
    };
    if (operand.is_virtual()) {
      const LaneSpan span = lanes_.span(operand);
      for (uint32_t lane = 0; lane < span.count; ++lane) add(lanes_.variable(operand.reg, span.first + lane));
      return;
    }
    const Description& description = function_.description();
    if (!operand.is_physical() || operand.reg.id >= description.registers.size()) return;
    if (description.registers[operand.reg.id].is_reserved) return;
    const uint32_t count = lanes_.count_of_physical(operand.reg.id);
    for (uint32_t lane = 0; lane < count; ++lane) {
      const PhysRegId piece = lanes_.piece(operand.reg.id, lane, count);
      for (const uint16_t unit : description.registers[piece].units) {
        out_.register_of_unit.emplace(unit, piece);
        add(unit);
      }
    }
  }

  // A copy into a per-lane register keeps a value that its uniform source may not, past a divergent loop.
  void note_copy(const Operand& to, const Operand& from) {
    if (!to.is_virtual() || !from.is_virtual()) return;
    const LaneSpan target = lanes_.span(to);
    const LaneSpan source = lanes_.span(from);
    if (target.is_partial || source.is_partial || target.count != source.count ||
        function_.bits(to) != function_.bits(from) ||
        hooks_.is_per_lane(function_, to.reg) != hooks_.is_per_lane(function_, from.reg))
      return;
    for (uint32_t lane = 0; lane < target.count; ++lane)
      copied_from_[lanes_.variable(to.reg, target.first + lane)] =
          lanes_.variable(from.reg, source.first + lane);
  }

  void trace(std::span<const Access> accesses) {
    const uint32_t variable = accesses.front().variable;
    LiveRange& range = out_.ranges[variable];
    std::vector<uint32_t> entered;
    for (const Access& access : accesses) {
      BlockDef& def = last_def_[access.block];
      if (access.is_def) def = {variable, access.slot};
      const bool is_local = def.variable == variable;
      range.add(is_local ? def.slot : out_.block_begin[access.block], access.slot + 1, variable);
      if (!is_local) enter(access.block, variable, entered);
    }
    while (!entered.empty()) {
      const Block& block = *function_.blocks()[entered.back()];
      entered.pop_back();
      for (const Block* from : block.predecessors) {
        if (live_out_[from->index] == variable) continue;
        live_out_[from->index] = variable;
        const BlockDef& def = last_def_[from->index];
        const bool is_local = def.variable == variable;
        range.add(is_local ? def.slot : out_.block_begin[from->index], out_.block_begin[from->index + 1],
                  variable);
        if (!is_local) enter(from->index, variable, entered);
      }
    }
  }

  void enter(uint32_t block, uint32_t variable, std::vector<uint32_t>& entered) {
    std::vector<uint32_t>& live_ins = out_.live_ins[block];
    if (!live_ins.empty() && live_ins.back() == variable) return;
    live_ins.push_back(variable);
    entered.push_back(block);
  }

  // A lane with one definition, ahead of all its uses, has one value. So has its copy: the same one.
  void share_values() {
    const auto has_one_value = [&](uint32_t variable) {
      return defs_[variable] == 1 && !out_.range(variable).covers(0);
    };
    for (uint32_t variable = 0; variable < copied_from_.size(); ++variable) {
      uint32_t& from = copied_from_[variable];
      if (from != kNone && !(has_one_value(variable) && has_one_value(from))) from = kNone;
    }
    std::vector<uint32_t> value(copied_from_.size(), kNone);
    std::vector<uint32_t> chain;
    for (uint32_t variable = 0; variable < copied_from_.size(); ++variable) {
      uint32_t at = variable;
      for (; value[at] == kNone && copied_from_[at] != kNone; at = copied_from_[at]) {
        value[at] = at;  // ends a cycle in unreachable code
        chain.push_back(at);
      }
      const uint32_t root = value[at] == kNone ? at : value[at];
      for (const uint32_t link : chain) {
        value[link] = root;
        out_.ranges[link].set_value(root);
      }
      chain.clear();
    }
  }

  const Function& function_;
  const TargetHooks& hooks_;
  const Lanes& lanes_;
  Liveness& out_;
  std::vector<Access> accesses_;
  std::vector<uint32_t> defs_;
  std::vector<uint32_t> copied_from_;
  // These two are by block, and hold for the variable that they name.
  std::vector<BlockDef> last_def_;
  std::vector<uint32_t> live_out_;
};

}  // namespace

Liveness::Liveness(const Function& function, const Lanes& lanes) { Builder(function, lanes, *this).run(); }

const LiveRange& Liveness::range(uint32_t variable) const {
  static const LiveRange empty;
  const auto found = ranges.find(variable);
  return found == ranges.end() ? empty : found->second;
}

bool is_plain_copy(const Instr& instr) {
  return instr.opcode == "COPY" && instr.explicit_count == 2 && instr.operands[0].is_reg() &&
         instr.operands[1].is_reg() && !instr.in_bundle &&
         std::ranges::none_of(instr.implicit_operands(), &Operand::is_def);
}

}  // namespace remir::allocate
